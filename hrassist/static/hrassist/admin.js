"use strict";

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

// While a document is being indexed, show its new status without being asked.
document.addEventListener("DOMContentLoaded", () => {
  if (document.querySelector("[data-pending]")) setTimeout(refreshStatus, 1500);
});

async function refreshStatus() {
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("[data-live]");
  if (!fresh) return;
  document.querySelector("[data-live]").replaceWith(fresh);
  if (fresh.querySelector("[data-pending]")) setTimeout(refreshStatus, 3000);
}

// The theme's script copies a chosen file's name into the nearest text field, which in our forms is another question.
document.addEventListener("change", (event) => event.target.type === "file" && event.stopPropagation(), true);
