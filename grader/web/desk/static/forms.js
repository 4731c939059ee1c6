// The small forms: items, credit, scores, sides of a disagreement, and a student's special terms.

import { choiceField, numberField, openDialog, textField } from "./dialog.js";
import { checkbox, remark } from "./dom.js";
import { objective, save, say, state } from "./state.js";

const HOURS_PER_DAY = 24;

function openForm(title, parts, action) {
  const content = parts.map((part) => part?.label ?? part);
  openDialog(title, content, { submit: { text: "Save", command: () => save(action()) } });
}

const reasonField = (value) => textField("Reason, which the student reads", value);

export function openItem({ editing = false } = {}) {
  const { id, title, items } = objective();
  if (editing && !items.length) return say("This objective has no item yet. Press i to add one.");
  const options = items.map((item, index) => [index, `${index + 1}. ${item.text}`]);
  const which = editing && choiceField("Item", options);
  const text = textField("What the student reads", "", { required: true });
  const points = numberField("Points: below 0 to take some away", "", { required: true });
  const chosen = () => (editing ? items[which.input.value] : null);
  if (editing) {
    which.input.onchange = () => {
      text.input.value = chosen().text;
      points.input.value = chosen().points;
    };
    which.input.onchange();
  }
  const note = remark(`On “${title}”. Everyone who has the item is marked again at once.`);
  return openForm(editing ? "Change an item" : "New item", [note, which, text, points], () => ({
    do: "define",
    objective: id,
    id: chosen()?.id ?? "",
    text: text.input.value,
    points: points.number(),
  }));
}

export function openCredit() {
  const { id, title, credit, reason } = objective();
  const points = numberField("Points to add, or empty for none", credit || null);
  const why = reasonField(reason);
  openForm("Partial credit", [remark(`On “${title}”.`), points, why], () => ({
    do: "credit",
    objective: id,
    points: points.number() ?? 0,
    reason: why.input.value,
  }));
}

export function openScore() {
  const { id, title, maximum, set_score: old, reason } = objective();
  const score = numberField(`Score out of ${maximum}, or empty to go by the items`, old);
  const why = reasonField(reason);
  openForm("Set the score", [remark(`On “${title}”.`), score, why], () => ({
    do: "score",
    objective: id,
    score: score.number(),
    reason: why.input.value,
  }));
}

export function openSides() {
  const disputed = [objective(), ...state.student.objectives].find(({ sides }) => sides.length);
  if (!disputed) return say("No objective of this student's is disputed.");
  const { id, title, maximum, sides } = disputed;
  const options = sides.map((side) => [side.edit, `${side.by}, ${side.score}/${maximum}: ${side.words}`]);
  const side = choiceField("The judgement that stands", options, { size: sides.length, required: true });
  return openForm("Take a side", [remark(`On “${title}”.`), side], () => ({
    do: "side",
    objective: id,
    edit: side.input.value,
  }));
}

export function openTotal() {
  const { total, maximum } = state.student;
  const old = total ? (total.score ?? 0) : null;
  const score = numberField(`Total out of ${maximum}, or empty for the objectives' sum`, old);
  const why = reasonField(total?.reason);
  const note = remark("No late penalty touches a total that is set by hand.");
  openForm("Override the total", [note, score, why], () => ({
    do: "total",
    score: score.number(),
    reason: why.input.value,
  }));
}

export function openExcusal() {
  const why = reasonField(state.student.excusal?.reason);
  const isExcused = checkbox("Excused, so the mark is blank", true);
  openForm("Excuse the student", [why, isExcused], () => ({
    do: "excuse",
    on: isExcused.input.checked,
    reason: why.input.value,
  }));
}

export function openExtension() {
  const { extension } = state.student;
  const old = extension ? extension.hours / HOURS_PER_DAY : null;
  const days = numberField("Days, or empty for none", old);
  const why = reasonField(extension?.reason);
  openForm("Extend the deadline", [days, why], () => ({
    do: "extend",
    hours: days.number() ? days.number() * HOURS_PER_DAY : null,
    reason: why.input.value,
  }));
}
