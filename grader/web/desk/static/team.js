// The team's progress and means, splitting the work, and the history.

import { choiceField, openDialog, textField } from "./dialog.js";
import { button, cells, element, remark, table } from "./dom.js";
import { ask, save, shown, state, turnTo } from "./state.js";

const rowHead = (text) => element("th", { scope: "row" }, text);

export async function openTeam() {
  const team = await ask("team");
  const split = new SplitFields(team);
  async function command() {
    await save(split.action());
    await turnTo("");
  }
  const content = [standingOf(team), element("h3", {}, "Split the work"), split.content];
  openDialog("The team", content, { submit: { text: "Split", command }, look: "wide" });
}

function standingOf({ markers, objectives, split_among: splitAmong }) {
  if (!markers.length) return remark("Nobody has finished a student yet.");
  const shares = markers.map(({ students, left }) => `${students - left} of ${students}`);
  const progress = splitAmong.length > 0 && element("tr", {}, rowHead("Share marked"), cells(...shares));
  const means = objectives.map(({ title, maximum, means: own }) => {
    const texts = own.map(({ mean, count }) => (count ? `${mean} (${count} marked)` : "–"));
    return element("tr", {}, rowHead(`${title}: mean, out of ${maximum}`), cells(...texts));
  });
  return table(["Marker", ...markers.map(({ name }) => name)], [progress, means]);
}

class SplitFields {
  constructor({ by, split_among: splitAmong, objectives }) {
    const example = { placeholder: `${state.progress.marker}, …` };
    this.markers = textField("Markers, by their --as names; empty for no split", splitAmong.join(", "), example);
    this.by = choiceField("By", [["student", "Student"], ["objective", "Objective"]]);
    this.by.input.value = by;
    this.owners = objectives.map(({ id, title, owner }) => ({
      id,
      ...textField(title, owner, { placeholder: "dealt in turn" }),
    }));
    const owners = element("div", { class: "columns" }, this.owners.map(({ label }) => label));
    this.by.input.onchange = () => (owners.hidden = this.by.input.value !== "objective");
    this.by.input.onchange();
    this.content = [element("div", { class: "columns" }, this.markers.label, this.by.label), owners];
  }

  action() {
    const by = this.by.input.value;
    const markers = this.markers.input.value.split(",").map((name) => name.trim()).filter(Boolean);
    const named = this.owners.map(({ id, input }) => [id, input.value.trim()]).filter(([, name]) => name);
    const owners = by === "objective" && markers.length ? Object.fromEntries(named) : {};
    return { do: "split", by, markers, owners };
  }
}

export async function openHistory({ everyone = false } = {}) {
  const edits = await ask("history", everyone ? {} : { shown: shown() });
  const undo = (edit) =>
    dialog.run(async () => {
      await save({ do: "undo", edit: edit.id });
      dialog.close();
    });
  const rows = edits.map((edit) =>
    element(
      "tr",
      {},
      cells(
        element("time", {}, new Date(edit.at).toLocaleString()),
        edit.by,
        edit.student,
        edit.is_undone ? [element("s", {}, edit.summary), " (undone)"] : edit.summary,
        edit.can_undo && button("Undo", () => undo(edit)),
      ),
    ),
  );
  const content = rows.length ? table(["When", "Who", "Student", "What", "Undo"], rows) : remark("Nothing yet.");
  const title = everyone ? "The latest edits" : `History of ${state.student.label}`;
  const dialog = openDialog(title, content, { look: "wide" });
}
