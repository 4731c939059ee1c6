"use strict";
const [panel, button, news, activity] = ["diagnostics", "run", "news", "activity"].map(
  (id) => document.getElementById(id),
);
// What the student opened or shut by hand, remembered even while it is off the page.
const chosen = new Map();
let shown = "";

document.addEventListener("click", (event) => {
  const details = event.target.closest("summary")?.parentElement;
  if (details) chosen.set(details.id, !details.open);
});

// Parts in view and where they stand, innermost and topmost first. An objective counts only
// while its state holds: once met it moves down the list, and the page must not follow it.
function landmarks() {
  return [...document.querySelectorAll("main > :not(#diagnostics), section.card")]
    .map((part) => ({ id: part.id, state: part.className, box: part.getBoundingClientRect() }))
    .filter(({ box }) => scrollY > 0 && box.bottom > 0 && box.top < innerHeight)
    .sort((a, b) => Math.abs(a.box.top) - Math.abs(b.box.top));
}

function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const details of page.querySelectorAll("details")) {
    details.open = chosen.get(details.id) ?? details.open;
  }
  const [marks, top] = [landmarks(), scrollY];
  const focused = document.activeElement.closest("details")?.id;
  const parts = [...page.querySelector("main").children];
  const split = parts.findIndex((part) => part.id === panel.id);
  const said = page.getElementById("news").textContent;
  document.title = page.title;
  document.getElementById("masthead").replaceWith(page.getElementById("masthead"));
  // The panel itself stays, so that its button keeps the focus and its news is read aloud.
  for (const part of [...panel.parentElement.children]) if (part !== panel) part.remove();
  panel.before(...parts.slice(0, split));
  panel.after(...parts.slice(split + 1));
  news.textContent = said;
  if (focused) document.getElementById(focused)?.firstElementChild.focus({ preventScroll: true });
  scrollTo(scrollX, top);
  const mark = marks.find(({ id, state }) => document.getElementById(id)?.className === state);
  if (mark) scrollBy(0, document.getElementById(mark.id).getBoundingClientRect().top - mark.box.top);
}

function lost() {
  button.disabled = true;
  activity.textContent = "I have lost contact. To go on, run: archie diagnose --watch";
}

const events = new EventSource("/events");
events.onerror = lost;
events.onmessage = (event) => {
  const { page, running, runs = 0 } = JSON.parse(event.data);
  if (page !== shown) show((shown = page));
  button.disabled = false;
  panel.dataset.runs = runs;
  activity.textContent = running
    ? "Running diagnostics…"
    : `Run ${runs}, at ${new Date().toLocaleTimeString()}. I check again whenever you save.`;
};
button.onclick = () => fetch("/run", { method: "POST" }).catch(lost);
