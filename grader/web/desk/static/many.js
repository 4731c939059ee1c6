// Lists of students: to find one, or to do one thing to many after seeing who they are.

import { Library } from "./comments.js";
import { choiceField, numberField, openDialog, optionsOf, textField } from "./dialog.js";
import { button, cells, checkbox, counted, element, fill, table } from "./dom.js";
import { ask, enqueue, save, shown, state, turnTo } from "./state.js";

const KINDS = [
  ["", "Only list them"],
  ["choose", "Choose an item"],
  ["remove", "Take off an item"],
  ["credit", "Give partial credit"],
  ["comment", "Write a comment"],
  ["done", "Call an objective done"],
];
const TYPING_PAUSE_MILLISECONDS = 150;

export async function openMany({ searching = false } = {}) {
  new ManyDialog(await ask("lists", { shown: shown() }), searching);
}

/** The function at the cursor, or else the first list that is not about a function. */
function likeliestList(lists) {
  const { file, line } = state.cursor ?? {};
  const atCursor = lists.findLastIndex(
    (each) => each.file === file && each.lines?.[0] <= line && line <= each.lines[1],
  );
  return atCursor >= 0 ? atCursor : Math.max(0, lists.findIndex((each) => !each.lines));
}

function listField(lists) {
  const field = choiceField("Who", []);
  const sections = [...new Set(lists.map(({ section }) => section))];
  const optionsIn = (section) =>
    optionsOf(lists.flatMap((each, index) => (each.section === section ? [[index, each.title]] : [])));
  fill(field.input, sections.map((label) => element("optgroup", { label }, optionsIn(label))));
  return field;
}

/** What is to be done, and the fields that it needs. */
class ActionFields {
  constructor() {
    const { objectives } = state.student;
    this.kind = choiceField("What", KINDS);
    this.objective = choiceField("Objective", objectives.map(({ id, title }) => [id, title]));
    this.objective.input.value = state.objectiveId;
    this.item = choiceField("Item", []);
    this.points = numberField("Points to add", null);
    this.reason = textField("Reason, which the students read");
    this.text = textField("Comment");
    this.isPrivate = checkbox("Private: only markers see it", false);
    this.alsoDone = checkbox("Call the objective done too", false);
    this.library = new Library(this.text.input, this.isPrivate.input);
    this.earlier = { label: element("div", {}, this.library.list) };
    this.needs = {
      "": [],
      choose: [this.objective, this.item, this.alsoDone],
      remove: [this.objective, this.item],
      credit: [this.objective, this.points, this.reason, this.alsoDone],
      comment: [this.text, this.isPrivate, this.earlier],
      done: [this.objective],
    };
    this.fields = [this.objective, this.item, this.points, this.reason, this.text];
    this.fields.push(this.isPrivate, this.alsoDone, this.earlier);
    this.objective.input.addEventListener("change", () => this.listItems());
    this.listItems();
  }

  listItems() {
    const { items } = state.student.objectives.find(({ id }) => id === this.objective.input.value);
    fill(this.item.input, optionsOf(items.map((item) => [item.id, `${item.text} (${item.shown})`])));
  }

  /** A list may be about an objective, and then that is the likeliest one to act on. */
  follow({ id: [kind, objectiveId, itemId], objectives }) {
    const wanted = kind === "item" ? objectiveId : objectives?.[0];
    if (!state.student.objectives.some(({ id }) => id === wanted)) return;
    this.objective.input.value = wanted;
    this.listItems();
    if (kind === "item") this.item.input.value = itemId;
  }

  showNeeded() {
    const needed = this.needs[this.kind.input.value];
    for (const field of this.fields) field.label.hidden = !needed.includes(field);
  }

  /** Null until all that it needs is filled in. */
  action() {
    const kind = this.kind.input.value;
    const objective = this.objective.input.value;
    const [item, text, points] = [this.item.input.value, this.text.input.value, this.points.number()];
    const alsoDone = { also_done: this.alsoDone.input.checked };
    if (kind === "choose" && item) return { do: "item", objective, item, on: true, ...alsoDone };
    if (kind === "remove" && item) return { do: "item", objective, item, on: false };
    if (kind === "credit" && Number.isFinite(points)) {
      return { do: "credit", objective, points, reason: this.reason.input.value, ...alsoDone };
    }
    if (kind === "comment" && text.trim()) {
      return { do: "comment", text, private: this.isPrivate.input.checked };
    }
    return kind === "done" ? { do: "done", objectives: [objective] } : null;
  }
}

class ManyDialog {
  constructor(lists, searching) {
    this.lists = lists;
    this.rows = [];
    /** By handle, what the marker ticked or unticked. It outlives a change of the action. */
    this.choices = new Map();
    this.list = listField(lists);
    this.list.input.value = searching ? lists.findIndex(({ id }) => id[0] === "everyone") : likeliestList(lists);
    this.search = textField("Only names or ids with", "", { autofocus: searching });
    this.what = new ActionFields();
    this.what.follow(this.chosenList());
    this.what.showNeeded();
    this.count = element("p", { class: "remark", role: "status" });
    const region = { class: "scrolling", role: "group", "aria-label": "Students", tabindex: 0 };
    this.table = element("div", region);
    const labels = [this.list, this.what.kind, ...this.what.fields, this.search].map(({ label }) => label);
    const controls = element("div", { class: "columns" }, labels);
    this.list.label.className = "double";
    this.ticking = element(
      "span",
      { hidden: true },
      button("Tick all", () => this.tickAll(true)),
      button("Tick none", () => this.tickAll(false)),
    );
    const above = element("div", { class: "above-list" }, this.count, this.ticking);
    this.dialog = openDialog("Many at once", [controls, above, this.table], {
      submit: { text: "Apply", command: () => this.apply() },
      look: "wide",
    });
    this.dialog.button.disabled = true;
    this.list.input.addEventListener("change", () => {
      this.choices.clear();
      this.what.follow(this.chosenList());
    });
    controls.addEventListener("input", () => this.onInput());
    controls.addEventListener("change", () => this.onInput());
    this.search.input.addEventListener("keydown", (event) => this.onSearchKey(event));
    this.dialog.run(() => Promise.all([this.preview(), this.what.library.load()]));
  }

  chosenList() {
    return this.lists[this.list.input.value];
  }

  request() {
    const [list, search, action] = [this.chosenList().id, this.search.input.value, this.what.action()];
    return { shown: shown(), list, search, action, ...state.cursor };
  }

  isPreviewed() {
    return JSON.stringify(this.request()) === JSON.stringify(this.previewed);
  }

  onInput() {
    this.what.showNeeded();
    this.showCount();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.dialog.run(() => this.preview()), TYPING_PAUSE_MILLISECONDS);
  }

  /** While only listing, Enter opens the first student who matches. */
  onSearchKey(event) {
    if (event.key !== "Enter" || this.what.kind.input.value) return;
    event.preventDefault();
    this.dialog.run(async () => {
      await this.preview();
      if (this.rows.length) this.open(this.rows[0]);
    });
  }

  async preview() {
    if (this.isPreviewed() || !this.table.isConnected) return;
    const request = this.request();
    this.rows = await ask("list", {}, request);
    this.previewed = request;
    this.drawRows();
  }

  drawRows() {
    const { action } = this.previewed;
    this.ticking.hidden = !action;
    const titles = action ? ["Touch", "Student", "Total", "Effect"] : ["Student", "Total"];
    if (this.rows.some(({ code }) => code)) titles.push("Their code");
    fill(this.table, table(titles, this.rows.map((row) => this.rowOf(row))));
    this.showCount();
  }

  tickAll(isTicked) {
    for (const { target } of this.rows) this.choices.set(target.handle, isTicked);
    this.drawRows();
  }

  isChosen(row) {
    return row.can && (this.choices.get(row.target.handle) ?? row.chosen);
  }

  rowOf(row) {
    const onchange = (event) => {
      this.choices.set(row.target.handle, event.target.checked);
      this.showCount();
    };
    const tick = { type: "checkbox", "aria-label": `Touch ${row.label}`, onchange };
    return element(
      "tr",
      {},
      row.effect && cells(element("input", { ...tick, checked: this.isChosen(row), disabled: !row.can })),
      element("th", { scope: "row" }, button(row.label, () => this.open(row))),
      cells(row.score),
      row.effect && element("td", { class: "effect" }, row.effect),
      row.code && cells(element("pre", {}, row.code)),
    );
  }

  showCount() {
    const chosen = this.rows.filter((row) => this.isChosen(row)).length;
    const canApply = chosen > 0 && this.isPreviewed();
    this.count.textContent = `${counted(this.rows.length, "student")} in this list.`;
    if (chosen) this.count.append(" Ctrl+Enter applies it, and u undoes it.");
    this.dialog.button.disabled = !canApply;
    this.dialog.button.textContent = canApply ? `Apply to ${counted(chosen, "student")}` : "Apply";
  }

  open(row) {
    this.dialog.close();
    enqueue(() => turnTo(row.target.handle));
  }

  /** Exactly what was previewed, to exactly those who are ticked. */
  apply() {
    const targets = this.rows.filter((row) => this.isChosen(row)).map(({ target }) => target);
    return save(this.previewed.action, { targets });
  }
}
