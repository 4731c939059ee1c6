// Writing a comment. What is typed also searches every comment that a marker has written.

import { openDialog } from "./dialog.js";
import { checkbox, element, fill, labelled, remark } from "./dom.js";
import { ask, save, state } from "./state.js";

const MOST_MATCHES = 8;

/** At the cursor, unless it is `general`, or rewords an earlier `comment`. */
export function openComposer({ general = false, comment = null } = {}) {
  const place = general || comment ? null : state.cursor;
  const text = element("textarea", { rows: 3, required: true, autofocus: true }, comment?.text);
  const isPrivate = checkbox("Private: only markers see it", comment?.private ?? false);
  const library = new Library(text, isPrivate.input);
  const action = () => ({
    do: "comment",
    text: text.value,
    private: isPrivate.input.checked,
    id: comment?.id ?? "",
  });
  const dialog = openDialog(
    titleOf(place, comment),
    [
      labelled("Comment", text),
      library.list,
      isPrivate.label,
      remark("Enter saves, and Shift+Enter starts a line. ↓ and ↑ choose an earlier comment."),
    ],
    { submit: { text: "Save", command: () => save(action(), { place }) }, look: "aside" },
  );
  dialog.form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    if (event.target !== text && event.target !== isPrivate.input) return;
    event.preventDefault();
    dialog.form.requestSubmit();
  });
  dialog.run(() => library.load());
}

function titleOf(place, comment) {
  if (comment) return "Edit the comment";
  return place ? `Comment on line ${place.line}` : "Comment on the whole hand-in";
}

/** Earlier comments that hold every typed word. Choosing one puts it in the text box. */
export class Library {
  constructor(text, isPrivate) {
    Object.assign(this, { text, isPrivate, all: [], matches: [], chosen: -1 });
    const properties = { class: "library", role: "listbox", "aria-label": "Earlier comments" };
    this.list = element("ul", { ...properties, hidden: true });
    this.wantsPrivate = isPrivate.checked;
    isPrivate.addEventListener("change", () => (this.wantsPrivate = isPrivate.checked));
    text.addEventListener("input", () => this.search());
    text.addEventListener("keydown", (event) => this.onKey(event));
  }

  async load() {
    this.all = await ask("comments");
    this.search();
  }

  search() {
    const words = this.text.value.toLowerCase().split(/\s+/);
    const holdsAll = ({ text }) => words.every((word) => text.toLowerCase().includes(word));
    this.matches = this.all.filter(holdsAll).slice(0, MOST_MATCHES);
    this.chosen = -1;
    this.draw();
  }

  onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const isEditingLines = this.chosen < 0 && this.text.value.includes("\n");
    if (!step || !this.matches.length || isEditingLines) return;
    event.preventDefault();
    this.choose(Math.max(0, Math.min(this.matches.length - 1, this.chosen + step)));
  }

  choose(index) {
    this.chosen = index;
    this.text.value = this.matches[index].text;
    // Reusing a private note must not publish it, and nor must a choice unset what was asked for.
    this.isPrivate.checked = this.wantsPrivate || this.matches[index].private;
    this.text.focus();
    this.text.dispatchEvent(new Event("change", { bubbles: true }));
    this.draw();
  }

  draw() {
    const rows = this.matches.map((match, index) =>
      element(
        "li",
        { role: "option", "aria-selected": `${index === this.chosen}`, onclick: () => this.choose(index) },
        element("span", {}, match.text),
        element("small", {}, match.private && "private, ", `×${match.uses}`),
      ),
    );
    fill(this.list, rows);
    this.list.hidden = !rows.length;
  }
}
