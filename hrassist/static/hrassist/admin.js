"use strict";

// The theme's dark styles hang on a class. This script blocks, so the page is never drawn without it.
const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark", dark.matches);
dark.onchange();

document.addEventListener("change", ({ target }) => {
  if (target.matches("#action-toggle, [data-tick-all]")) {
    for (const box of target.form.querySelectorAll("[name=_selected_action], #action-toggle")) box.checked = target.checked;
  }
  // With one row unticked, "all results" is no longer what is meant.
  const all = target.form?.querySelector("[data-tick-all]");
  if (all && target.type === "checkbox" && !target.checked) all.checked = false;
});

// A button with data-copy puts the field of that id on the clipboard.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-copy]");
  if (!button) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // Plain HTTP has no clipboard API. If this fails too, the text is left selected.
    if (!document.execCommand("copy")) return;
  }
  button.textContent = button.dataset.copied;
});

// The menu is taller than a laptop's screen, and each page would otherwise show only its top.
document.addEventListener("DOMContentLoaded", () => {
  const menu = document.getElementById("menu");
  const current = menu?.querySelector("[aria-current]");
  if (current && current.offsetTop + current.offsetHeight > menu.clientHeight) menu.scrollTop = current.offsetTop - menu.clientHeight / 2;
});

// While a document is being indexed, show its new status without being asked.
document.addEventListener("DOMContentLoaded", () => {
  if (document.querySelector("[data-pending]")) setTimeout(refreshStatus, 1500);
});

async function refreshStatus() {
  const response = await fetch(location.href);
  const page = parsePage(await response.text());
  const fresh = page.querySelector("[data-live]");
  if (!fresh) return;
  document.querySelector("[data-live]").replaceWith(fresh);
  if (fresh.querySelector("[data-pending]")) setTimeout(refreshStatus, 3000);
}

// Without its style sheet, whose nonce is not this page's.
function parsePage(html) {
  return new DOMParser().parseFromString(html.replace(/<style\b[^]*?<\/style>/g, ""), "text/html");
}

// A form with data-upload shows how much of its files has been sent.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-upload]")) return;
  event.preventDefault();
  const [bar, button, failed] = ["progress", "button", "[data-upload-failed]"].map((part) => form.querySelector(part));
  const showBusy = (busy) => ([bar.hidden, button.disabled, failed.hidden] = [!busy, busy, busy]);
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => {
    if (request.getResponseHeader("Content-Type") === "application/json") {
      location.assign(JSON.parse(request.responseText).next);
      return;
    }
    const withErrors = parsePage(request.responseText).querySelector("[data-upload]");
    if (!withErrors) return showBusy(false);
    form.replaceWith(withErrors);
    // A question is answered with the same files, so they stay chosen.
    const questions = withErrors.querySelector("[data-questions]");
    if (!questions) return;
    withErrors.querySelector("[type=file]").files = form.querySelector("[type=file]").files;
    questions.focus();
  };
  request.open("POST", form.action);
  request.setRequestHeader("X-Upload-Progress", "1");
  request.send(new FormData(form));
  showBusy(true);
});

// A column's choices are grouped by who can see them; say beside the column which group is chosen.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset?.audience) return;
  document.getElementById(target.dataset.audience).textContent = target.selectedOptions[0].parentElement.label;
});
