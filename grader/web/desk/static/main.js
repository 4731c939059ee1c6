// Starting the desk, and drawing it whenever the server has answered.

import { drawCode, goToFile } from "./code.js";
import { button, byId, counted, element, fill } from "./dom.js";
import { onKey, publish, toolbarButtons } from "./keys.js";
import { drawSide, firstObjective, redrawKeepingFocus } from "./rubric.js";
import { enqueue, isBusy, objective, onChange, state, turnTo } from "./state.js";

function draw(isAnotherStudent) {
  if (isAnotherStudent || !objective()) state.objectiveId = firstObjective()?.id;
  drawHeading();
  drawFooter();
  redrawKeepingFocus(() => {
    drawCode();
    drawSide();
  });
  if (isAnotherStudent) {
    byId("side").scrollTop = 0;
    goToFile(objective()?.file);
  }
}

function drawHeading() {
  const { label, score, maximum, excused } = state.student;
  const { title, marker, mine, mine_left: mineLeft, everyone, left } = state.progress;
  document.title = `${label} · ${title} · ARCHIE`;
  byId("assignment").textContent = `${title} · marking as ${marker}`;
  byId("label").textContent = label;
  fill(byId("total"), element("b", {}, excused ? "Excused" : score), !excused && ` of ${maximum}`);
  const [bar, words] = byId("progress").children;
  Object.assign(bar, { max: mine || 1, value: mine - mineLeft });
  const own = mine ? `${mine - mineLeft} of ${mine} marked` : "The split gives you no share";
  words.textContent = left === mineLeft ? own : `${own} · ${left} of ${everyone} left in all`;
}

function drawFooter() {
  const { unpublished, warnings } = state.progress;
  const text = `Update the reports (${counted(unpublished, "student")} behind)`;
  fill(
    byId("unpublished"),
    warnings.map((warning) => element("span", { class: "warning" }, `Warning: ${warning}`)),
    unpublished > 0 && button(text, () => enqueue(publish), { key: "w" }),
  );
}

/** The address names a student, so that a reload keeps the marker's place. */
const openAddressed = () => enqueue(() => turnTo(location.hash.slice(1)).catch(() => turnTo("")));

onChange(draw);
fill(byId("toolbar"), toolbarButtons());
document.addEventListener("keydown", onKey);
addEventListener("hashchange", openAddressed);
addEventListener("beforeunload", (event) => isBusy() && event.preventDefault());
byId("code").focus();
openAddressed();
