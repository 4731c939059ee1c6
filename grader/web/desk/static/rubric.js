// The side of the desk: flags, each objective with its items, and what ARCHIE found.

import { goToFile } from "./code.js";
import { button, byId, counted, element, fill, remark } from "./dom.js";
import { openCredit, openItem, openScore } from "./forms.js";
import { enqueue, objective, save, say, shown, state, turnTo } from "./state.js";

const DIGITS = "1234567890";

const isRubric = (each) => each.by_eye && each.mine;

/** In the order of the page: this marker's own, then those not met, then the rest. */
function sections() {
  const { objectives } = state.student;
  const others = objectives.filter((each) => !isRubric(each));
  const isNotable = (each) => each.state !== "met" || each.markers.length > 0;
  return {
    own: objectives.filter(isRubric),
    notable: others.filter(isNotable),
    quiet: others.filter((each) => !isNotable(each)),
  };
}

const ordered = () => Object.values(sections()).flat();

export function firstObjective() {
  const all = ordered();
  return all.find((each) => each.mine && each.waiting) ?? all[0];
}

export function drawSide() {
  const { flags, notes } = state.student;
  const { own, notable, quiet } = sections();
  const holdsCurrent = quiet.includes(objective());
  fill(
    byId("side"),
    flags.length > 0 && [heading("Needs a person"), flags.map(flagOf)],
    own.length > 0 && [heading("Rubric"), own.map(cardOf)],
    heading("What I found"),
    notes.map((text) => element("div", { class: "note" }, element("p", { class: "message" }, text))),
    notable.map(cardOf),
    quiet.length > 0 &&
      element(
        "details",
        { open: holdsCurrent },
        element("summary", {}, `${counted(quiet.length, "objective")} met`),
        quiet.map(cardOf),
      ),
    own.length === state.student.objectives.length && remark("Every objective is above."),
  );
}

const heading = (text) => element("h2", {}, text);

function flagOf(flag) {
  const settle = () => enqueue(() => save({ do: "settle", flag: flag.key }));
  return element(
    "div",
    { class: "note flag" },
    element("p", { class: "message" }, flag.text),
    flag.can_settle && element("div", { class: "buttons" }, button("Settle", settle, { key: "f" })),
  );
}

function cardOf(each) {
  const isCurrent = each.id === state.objectiveId;
  const [look, word] = standingOf(each);
  const choose = () => enqueue(() => selectObjective(each));
  const title = button(each.title, choose, { id: `title-${each.id}` });
  return element(
    "div",
    { class: `card ${look}`, id: `objective-${each.id}`, "aria-current": `${isCurrent}` },
    element(
      "div",
      { class: "head" },
      element("h3", {}, title),
      element("p", {}, element("b", {}, word), ` ${each.score}/${each.maximum}`),
    ),
    each.sides.length > 0 && element("div", { class: "sides" }, each.sides.map((side) => sideOf(each, side))),
    each.items.map((item, index) => (isCurrent || item.on) && itemOf(each, item, index, isCurrent)),
    remarksOn(each, isCurrent).map(remark),
    isCurrent && buttonsOf(each),
    failuresOf(each, isCurrent),
    isCurrent && each.task && element("details", {}, element("summary", {}, "The task"), remark(each.task)),
  );
}

function standingOf(each) {
  if (each.sides.length) return ["failed", "Disputed"];
  if (each.waiting) return ["by_hand", "To mark"];
  if (each.done) return ["met", "Done"];
  return [each.state, each.word];
}

function sideOf(each, side) {
  const take = () => enqueue(() => save({ do: "side", objective: each.id, edit: side.edit }));
  return element(
    "div",
    {},
    element("p", {}, element("b", {}, `${side.by}: ${side.score}/${each.maximum}`)),
    element("p", {}, side.words),
    button(`Take ${side.by}'s`, take),
  );
}

function itemOf(each, item, index, isCurrent) {
  const properties = { class: "item", id: `item-${each.id}-${item.id}`, "aria-pressed": `${item.on}` };
  return element(
    "button",
    { ...properties, type: "button", onclick: () => enqueue(() => toggleItem(each.id, index)) },
    element("kbd", {}, isCurrent && DIGITS[index]),
    element("span", {}, item.text),
    element("b", {}, item.shown),
  );
}

function remarksOn(each, isCurrent) {
  const remarks = [];
  if (each.set_score !== null) remarks.push(`The score is set to ${each.set_score}. ${each.reason}`);
  else if (each.credit) remarks.push(`Partial credit of ${each.credit}. ${each.reason}`);
  if (!isCurrent) return remarks;
  const standing = [each.start];
  if (each.so_far !== each.score && each.waiting && !each.sides.length) {
    standing.push(`So far: ${each.so_far}.`);
  }
  if (each.markers.length) standing.push(`Marked by ${each.markers.join(" and ")}.`);
  return [...remarks, standing.join(" ")];
}

function buttonsOf(each) {
  const offer = (text, key, command, more) => button(text, () => enqueue(command), { key, ...more });
  return element(
    "div",
    { class: "buttons" },
    each.done ? offer("Reopen", "r", reopen) : offer("Done", "d", finishObjective, { class: "primary" }),
    offer("New item", "i", () => openItem()),
    each.items.length > 0 && offer("Edit", "e", () => openItem({ editing: true })),
    offer("Credit", "p", openCredit),
    offer("Set score", "=", openScore),
  );
}

/** The first failure always shows. The rest wait until the objective is the current one. */
function failuresOf(each, isCurrent) {
  const hidden = each.hidden_failures.map((text) => `Hidden: ${text}`);
  const failures = [...each.failures, ...hidden];
  return failures.slice(0, isCurrent ? undefined : 1).map((text) => element("pre", {}, text));
}

export function selectObjective(chosen) {
  state.objectiveId = chosen.id;
  redrawKeepingFocus(drawSide);
  byId(`objective-${chosen.id}`).scrollIntoView({ block: "nearest" });
  if (chosen.file && chosen.file !== state.cursor?.file) goToFile(chosen.file);
}

export function redrawKeepingFocus(draw) {
  const before = document.activeElement;
  const pane = before.closest("main > section");
  draw();
  if (!before.isConnected) (byId(before.id) ?? pane)?.focus({ preventScroll: true });
}

export function moveObjective(step) {
  const all = ordered();
  selectObjective(all.at((all.indexOf(objective()) + step) % all.length));
}

async function toggleItem(objectiveId, index) {
  const item = state.student.objectives.find(({ id }) => id === objectiveId)?.items[index];
  if (!item) return say("There is no such item. Press i to add one.");
  return save({ do: "item", objective: objectiveId, item: item.id, on: !item.on });
}

export const toggleDigit = (digit) => toggleItem(state.objectiveId, DIGITS.indexOf(digit));

export const finishObjective = () => finish([objective()]);

export const finishStudent = () => finish(sections().own.filter((each) => each.waiting));

/** Then go on to what waits next, unless another marker turns out to disagree. */
async function finish(objectives) {
  const ids = objectives.map(({ id }) => id);
  await save({ do: "done", objectives: ids });
  const now = state.student.objectives;
  const disputed = now.find((each) => ids.includes(each.id) && each.sides.length);
  const next = disputed ?? now.find((each) => each.mine && each.waiting && !each.sides.length);
  if (disputed) say("Saved, but another marker disagrees. Press v to compare, or n to go on.");
  if (next) selectObjective(next);
  else await turnTo(shown(), "unmarked");
}

export const reopen = () => save({ do: "done", objectives: [state.objectiveId], on: false });

export async function settleFirstFlag() {
  const flag = state.student.flags.find((each) => each.can_settle);
  return flag ? save({ do: "settle", flag: flag.key }) : say("There is no flag to settle.");
}
