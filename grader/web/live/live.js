"use strict";
const [panel, button, news, activity] = ["diagnostics", "run", "news", "activity"].map(
  (id) => document.getElementById(id),
);
const RETRY_MILLISECONDS = 1000;
// What the student opened or shut by hand, remembered even while it is off the page.
const openedByHand = new Map();
let shownPage = "";
let restartCommand = "archie diagnose --watch";

document.addEventListener("click", (event) => {
  const details = event.target.closest("summary")?.parentElement;
  if (details) openedByHand.set(details.id, !details.open);
});

// Parts in view and where they stand, innermost and topmost first. An objective counts only
// while its state holds: once met it moves down the list, and the page must not follow it.
function landmarks() {
  return [...document.querySelectorAll("main > :not(#diagnostics), section.card")]
    .map((part) => ({ id: part.id, state: part.className, box: part.getBoundingClientRect() }))
    .filter(({ box }) => scrollY > 0 && box.bottom > 0 && box.top < innerHeight)
    .sort((a, b) => Math.abs(a.box.top) - Math.abs(b.box.top));
}

function scrollBackTo(landmarksBefore) {
  const kept = landmarksBefore.find(({ id, state }) => document.getElementById(id)?.className === state);
  if (kept) scrollBy(0, document.getElementById(kept.id).getBoundingClientRect().top - kept.box.top);
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const details of page.querySelectorAll("details")) {
    details.open = openedByHand.get(details.id) ?? details.open;
  }
  const landmarksBefore = landmarks();
  const top = scrollY;
  const focused = document.activeElement.closest("details")?.id;
  const parts = [...page.querySelector("main").children];
  const split = parts.findIndex((part) => part.id === panel.id);
  const newsText = page.getElementById("news").textContent;
  document.title = page.title;
  document.getElementById("masthead").replaceWith(page.getElementById("masthead"));
  // The panel itself stays, so that its button keeps the focus and its news is read aloud.
  for (const part of [...panel.parentElement.children]) if (part !== panel) part.remove();
  panel.before(...parts.slice(0, split));
  panel.after(...parts.slice(split + 1));
  news.textContent = newsText;
  document.getElementById("to-debrief").hidden = !document.getElementById("debrief");
  if (focused) document.getElementById(focused)?.firstElementChild.focus({ preventScroll: true });
  scrollTo(scrollX, top);
  scrollBackTo(landmarksBefore);
}

function showLostContact() {
  button.disabled = true;
  activity.textContent = `I have lost contact. Start me again, as with: ${restartCommand}`;
}

function showState({ page, running, runs = 0, finished_seconds, usual_port }) {
  if (page !== shownPage) show(page);
  shownPage = page;
  const portOption = String(usual_port) === location.port ? "" : ` --port ${location.port}`;
  restartCommand = `archie diagnose --watch${portOption}`;
  button.disabled = false;
  panel.dataset.runs = runs;
  const time = new Date(finished_seconds * 1000).toLocaleTimeString();
  activity.textContent = running
    ? "Running diagnostics…"
    : `Run ${runs}, at ${time}. I check again whenever you save.`;
}

// The browser's own retries stop for good at some errors, so these are ours.
function connect() {
  const events = new EventSource("/events");
  events.onmessage = (event) => showState(JSON.parse(event.data));
  events.onerror = () => {
    events.close();
    showLostContact();
    setTimeout(connect, RETRY_MILLISECONDS);
  };
}

connect();
button.onclick = () => fetch("/run", { method: "POST" }).catch(showLostContact);
