// The student's files: the buttons that choose one, the editor, and download, load and reset.
import { Editor } from "./editor.js";
import { SavedFile } from "./saved.js";
import { download, textOf } from "./transfer.js";

const element = (id) => document.getElementById(id);

export class Workbench {
  #editor = new Editor(element("editor"));
  #files;
  #tabs = [];
  #current;

  constructor({ assignment, starters, provided }) {
    this.#files = starters.map(([name, text]) => new SavedFile(assignment, name, text));
    for (const file of this.#files) {
      this.#addTab({ label: file.name, file });
      if (file.hasNewStarter) this.#addGiven(file.name, "new starter", file.starter);
    }
    for (const [name, text] of provided) this.#addGiven(name, "provided", text);
    this.#listen();
    this.#show(this.#tabs.find((tab) => tab.file?.hasNewStarter) ?? this.#tabs[0]);
  }

  get texts() {
    return Object.fromEntries(this.#files.map((file) => [file.name, file.text]));
  }

  #addGiven(name, kind, text) {
    this.#addTab({ label: `${name} (${kind})`, given: { name, text } });
  }

  #addTab(tab) {
    tab.button = Object.assign(document.createElement("button"), { textContent: tab.label });
    tab.button.onclick = () => this.#show(tab);
    element("files").append(tab.button);
    this.#tabs.push(tab);
  }

  #listen() {
    element("download").onclick = () => {
      const { name, text } = this.#current.file ?? this.#current.given;
      download(name, text);
    };
    element("load").onclick = () => element("chosen").click();
    element("chosen").onchange = ({ target }) => {
      this.#load([...target.files]);
      target.value = "";
    };
    const actions = {
      reset: [(file) => file.reset(), "is the starter again. Undo brings your version back."],
      "take-starter": [(file) => file.reset(), "is the new starter. Undo brings yours back."],
      "keep-mine": [(file) => file.acceptStarter(), "stays as you wrote it."],
      undo: [(file) => file.undo(), "is as it was. Undo again to swap back."],
    };
    for (const [id, [change, outcome]] of Object.entries(actions)) {
      element(id).onclick = () => {
        change(this.#current.file);
        this.#show(this.#current, `${this.#current.label} ${outcome}`);
        if (element(id).closest("[hidden]")) this.#current.button.focus();
      };
    }
    // The site may be open in another tab too, and neither should write over the other's work.
    addEventListener("storage", ({ key, newValue }) => {
      if (newValue === null) return;
      const file = this.#files.find((each) => each.key === key);
      file?.read();
      if (file && file === this.#current.file) this.#show(this.#current);
    });
    addEventListener("beforeunload", (event) => {
      const isAtRisk = (file) => !file.isKept && file.text !== file.starter;
      if (this.#files.some(isAtRisk)) event.preventDefault();
    });
  }

  async #load(chosenFiles) {
    const notices = [];
    let shown = this.#current;
    for (const chosen of chosenFiles) {
      try {
        const tab = this.#tabFor(chosen.name, chosenFiles.length === 1);
        tab.file.replace(await textOf(chosen));
        const renaming = chosen.name === tab.label ? "" : ` as ${tab.label}`;
        notices.push(`I loaded ${chosen.name}${renaming}.`);
        shown = tab;
      } catch (error) {
        notices.push(`I did not load ${chosen.name}: ${error.message}.`);
      }
    }
    this.#show(shown, notices.join(" "));
  }

  // A browser saves a second download as `lab (1).py`. A lone file of any name fills the open one.
  #tabFor(name, isAlone) {
    const plain = (path) => path.split("/").at(-1).replace(/ ?\(\d+\)/, "").toLowerCase();
    const named = this.#tabs.find(({ file }) => file && plain(file.name) === plain(name));
    if (named) return named;
    if (isAlone && this.#current.file) return this.#current;
    throw new Error("none of your files has that name");
  }

  #show(tab, notice = "") {
    this.#current = tab;
    const { file, given, label } = tab;
    for (const other of this.#tabs) other.button.setAttribute("aria-pressed", other === tab);
    if (file) this.#editor.show(label, file.text, (text) => this.#type(file, text));
    else this.#editor.show(label, given.text);
    element("reset").disabled = !file;
    element("undo").hidden = !file?.canUndo;
    element("new-starter").hidden = !file?.hasNewStarter;
    element("notice").textContent = notice;
    this.#showSaving();
  }

  #type(file, text) {
    if (text === file.text) return;
    file.type(text);
    element("notice").textContent = "";
    this.#showSaving();
  }

  #showSaving() {
    element("unsaved").hidden = this.#files.every((file) => file.isKept);
  }
}
