// One file of the student's, kept in the browser's storage.
//
// The record has their `text`, the `starter` that it grew from, and the text `before` the last
// load or reset. A file that is still its starter takes a newer starter by itself.

const FORMAT = 1;

export class SavedFile {
  // False once the browser has refused to keep it.
  isKept = true;

  constructor(assignment, name, starter) {
    // One host may serve many sites, and all of them share its storage.
    this.key = `archie ${new URL(".", document.baseURI).pathname} ${assignment} ${name}`;
    this.name = name;
    this.starter = starter.replace(/\r\n?/g, "\n");
    this.read();
  }

  get text() {
    return this.record.text;
  }

  get hasNewStarter() {
    return this.record.starter !== this.starter;
  }

  get canUndo() {
    return this.record.before !== undefined;
  }

  read() {
    const { starter } = this;
    const stored = this.#stored();
    const isEdited = stored && stored.text !== stored.starter;
    this.record = isEdited ? stored : { format: FORMAT, text: starter, starter };
    this.record.before = stored?.before;
  }

  type(text) {
    this.#write({ text });
  }

  replace(text) {
    if (text !== this.text) this.#write({ text, before: this.text });
  }

  reset() {
    this.replace(this.starter);
    this.acceptStarter();
  }

  undo() {
    this.replace(this.record.before);
  }

  acceptStarter() {
    this.#write({ starter: this.starter });
  }

  #stored() {
    try {
      const stored = JSON.parse(localStorage.getItem(this.key));
      return typeof stored?.text === "string" ? stored : null;
    } catch (error) {
      this.isKept = error instanceof SyntaxError;
      return null;
    }
  }

  #write(changes) {
    Object.assign(this.record, changes);
    try {
      localStorage.setItem(this.key, JSON.stringify(this.record));
      this.isKept = true;
    } catch {
      this.isKept = false;
    }
  }
}
