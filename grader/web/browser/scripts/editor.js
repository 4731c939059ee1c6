// CodeMirror, set up for a beginner's Python and dressed as the reports are.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import {
  HighlightStyle,
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.operatorKeyword], color: "var(--amber)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--bad)" },
  { tag: tags.comment, color: "var(--dim)", fontStyle: "italic" },
  { tag: tags.definition(tags.className), color: "var(--cyan)" },
  { tag: tags.function(tags.definition(tags.variableName)), color: "var(--cyan)" },
]);

const common = [
  lineNumbers(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  history(),
  indentUnit.of("    "),
  indentOnInput(),
  bracketMatching(),
  syntaxHighlighting(colours),
  EditorView.darkTheme.of(true),
  keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
];

export class Editor {
  #view;
  // Each file keeps its own cursor and history while another is shown.
  #states = new Map();
  #shown = null;

  constructor(parent) {
    this.#view = new EditorView({ parent });
  }

  // Without `onChange`, the text is only to be read.
  show(label, text, onChange) {
    this.#states.set(this.#shown, this.#view.state);
    this.#shown = label;
    this.#view.setState(this.#states.get(label) ?? newState(label, text, onChange));
    const { doc } = this.#view.state;
    if (doc.toString() !== text) {
      this.#view.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
    }
  }
}

function newState(label, text, onChange) {
  const attributes = { "aria-label": label, "aria-describedby": "keys", tabindex: "0" };
  return EditorState.create({
    doc: text,
    extensions: [
      common,
      /\.py\b/.test(label) ? python() : [],
      EditorView.contentAttributes.of(attributes),
      EditorState.readOnly.of(!onChange),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onChange?.(update.state.doc.toString());
      }),
    ],
  });
}
