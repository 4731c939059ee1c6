// Putting a new report around the panel, which stays so that the editor keeps its state.

const panel = document.getElementById("diagnostics");
// What the student opened or shut by hand, remembered even while it is off the page.
const chosen = new Map();

document.addEventListener("click", (event) => {
  const details = event.target.closest("summary")?.parentElement;
  if (details?.id) chosen.set(details.id, !details.open);
});

export function showReport(html) {
  const report = new DOMParser().parseFromString(html, "text/html");
  for (const details of report.querySelectorAll("details")) {
    details.open = chosen.get(details.id) ?? details.open;
  }
  const top = panel.getBoundingClientRect().top;
  const parts = [...report.querySelector("main").children];
  const split = parts.findIndex((part) => part.id === panel.id);
  document.getElementById("masthead").replaceWith(report.getElementById("masthead"));
  for (const part of [...panel.parentElement.children]) if (part !== panel) part.remove();
  panel.before(...parts.slice(0, split));
  panel.after(...parts.slice(split + 1));
  // Beside the report, the panel cannot move. Within it, it should not seem to.
  if (getComputedStyle(panel).position === "fixed") showWhatMatters();
  else scrollBy(0, panel.getBoundingClientRect().top - top);
}

function showWhatMatters() {
  const debrief = document.getElementById("debrief");
  if (debrief) debrief.scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
}
