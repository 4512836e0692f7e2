// Sends the chat's forms without a page load and shows steps as they are stored.
// The server renders every turn; the event stream only says when to ask for it again.

const thread = document.getElementById("thread");
const composer = document.getElementById("composer");
const box = document.getElementById("text");
const sendButton = document.getElementById("send");
const problem = document.getElementById("problem");
const announcer = document.getElementById("announcer");
const words = composer.dataset;
const clock = new Intl.DateTimeFormat(document.documentElement.lang, {
  day: "numeric", month: "short", hour: "numeric", minute: "2-digit",
});

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

// Resolves to a response the server meant, or fails with a sentence to show.
async function request(url, options) {
  const response = await fetch(url, { redirect: "manual", ...options }).catch(() => {
    throw new Error(words.offline);
  });
  if (response.ok) return response;
  if (response.type === "opaqueredirect" || response.status === 403) throw new Error(words.signedOut);
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.error ?? words.failed, { cause: refusal });
}

async function post(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const response = await request(form.getAttribute("action"), { method: "POST", body, headers: { Accept: "application/json" } });
  return response.json();
}

function announce(turn) {
  announcer.textContent = [...turn.querySelectorAll("[data-announce]")].map((part) => part.innerText).join(" ");
}

function showLocalTime(turn) {
  for (const time of turn.querySelectorAll(".byline time, .correction time")) {
    time.textContent = clock.format(new Date(time.dateTime));
  }
}

// A turn may have settled or replaced what an earlier one proposed.
function dropClosedProposals(turn) {
  const open = turn.querySelector(".reply").dataset.open.split(" ");
  for (const form of thread.querySelectorAll(".proposal")) if (!open.includes(form.id)) form.remove();
}

// An earlier card stays open only while it waits for a yes.
function foldEarlierCards(turn) {
  for (const card of thread.querySelectorAll(".tool-card")) {
    if (!turn.contains(card) && !card.closest(".reply").querySelector(".proposal")) card.open = false;
  }
}

// The server drew the card again, with what was typed and each field's error.
function showRefusedCard(html) {
  const card = parse(html);
  document.getElementById(card.id).replaceWith(card);
  (card.querySelector("[aria-invalid]") ?? card.querySelector(".update")).focus();
}

// On a phone, a report's controls would push its answer off the screen.
function foldWideReport(turn) {
  const card = turn.querySelector(".report-card:not(.changed)");
  if (card && matchMedia("(max-width: 40rem)").matches) card.open = false;
}

// From the top of the turn, or as much further down as it takes to see a card together with its button.
function reveal(turn) {
  turn.scrollIntoView();
  turn.querySelector(".tool-card ~ .proposals .proposal")?.scrollIntoView({ block: "nearest" });
}

function setUp(turn) {
  showLocalTime(turn);
  foldWideReport(turn);
  if (turn.dataset.events) follow(turn);
}

// Only adds what is new, so focus, scrolling and an opened panel are left alone.
function update(turn, fresh) {
  const list = turn.querySelector(".steps ol");
  const arrived = [...fresh.querySelectorAll(".step")].slice(list.children.length).map((step) => step.cloneNode(true));
  if (arrived.length) {
    list.append(...arrived);
    list.scrollTop = list.scrollHeight;
    turn.querySelector(".tally").replaceWith(fresh.querySelector(".tally"));
    turn.querySelector(".working").textContent = `${arrived.at(-1).querySelector("strong").textContent}…`;
  }
  if (fresh.dataset.events) return;
  delete turn.dataset.events;
  turn.querySelector(".reply").replaceWith(fresh.querySelector(".reply"));
  const steps = turn.querySelector(".steps");
  if (!steps.contains(document.activeElement)) {
    steps.open = false;
    list.replaceWith(fresh.querySelector(".steps ol"));
  }
  foldWideReport(turn);
  showLocalTime(turn);
  dropClosedProposals(turn);
  foldEarlierCards(turn);
  announce(turn);
  if (turn === thread.lastElementChild) reveal(turn);
}

function follow(turn, pause = 1000) {
  const events = new EventSource(turn.dataset.events);
  let loading = false;
  let stale = false;
  let dropped = false;

  async function refresh() {
    stale = true;
    if (loading) return;
    loading = true;
    try {
      while (stale && turn.dataset.events) {
        stale = false;
        update(turn, parse(await (await request(turn.dataset.url)).text()));
      }
      if (problem.textContent === words.reconnecting) problem.textContent = "";
      if (!turn.dataset.events) events.close();
    } catch (error) {
      problem.textContent = error.message === words.signedOut ? error.message : words.reconnecting;
      reconnect();
    } finally {
      loading = false;
    }
  }

  function reconnect() {
    events.close();
    if (dropped) return;
    dropped = true;
    setTimeout(() => turn.dataset.events && follow(turn, Math.min(pause * 2, 10000)), pause);
  }

  events.addEventListener("step", refresh);
  events.addEventListener("answer", () => {
    events.close();
    refresh();
  });
  events.addEventListener("error", () => {
    // The browser resumes a broken stream from its last event, but gives up on an error status.
    if (events.readyState === EventSource.CLOSED) reconnect();
    refresh();
  });
}

async function send(form, button) {
  if (sendButton.ariaDisabled === "true") return;
  sendButton.ariaDisabled = "true";
  const typed = box.value;
  try {
    const sent = await post(form, button);
    // Whatever was typed while the message was on its way stays in the box.
    if (form === composer && box.value.startsWith(typed)) box.value = box.value.slice(typed.length);
    box.ariaInvalid = null;
    composer.action = sent.url;
    composer.elements.form_id.value = sent.form_id;
    document.title = `${sent.title} · HR Assist`;
    document.getElementById("history").innerHTML = sent.history;
    thread.querySelector(".welcome")?.remove();
    const turn = parse(sent.turn);
    history.replaceState(null, "", sent.url);
    document.getElementById(turn.id)?.remove();
    thread.append(turn);
    setUp(turn);
    dropClosedProposals(turn);
    foldEarlierCards(turn);
    announce(turn);
    reveal(turn);
    if (matchMedia("(pointer: fine)").matches) box.focus({ preventScroll: true });
  } catch (error) {
    if (form === composer) box.ariaInvalid = "true";
    if (error.cause?.card) showRefusedCard(error.cause.card);
    throw error;
  } finally {
    sendButton.ariaDisabled = null;
  }
}

async function rate(form, button) {
  const { feedback, proposals } = await post(form, button);
  const offered = parse(proposals);
  form.closest(".reply").querySelector(".proposals").replaceWith(offered);
  announcer.textContent = offered.querySelector("[data-announce]")?.textContent ?? "";
  for (const thumb of form.querySelectorAll("button")) thumb.ariaPressed = String(thumb.value === feedback);
}

document.getElementById("main").addEventListener("submit", (event) => {
  event.preventDefault();
  problem.textContent = "";
  const handle = event.target.matches(".feedback") ? rate : send;
  handle(event.target, event.submitter).catch((error) => (problem.textContent = error.message));
});

thread.addEventListener("input", (event) => event.target.closest(".tool-card")?.classList.add("changed"));

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

thread.querySelectorAll(".turn").forEach(setUp);
if (!location.hash) thread.querySelectorAll(".turn:last-child").forEach(reveal);
if (matchMedia("(pointer: fine)").matches) box.focus({ preventScroll: true });
