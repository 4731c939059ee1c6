// Modal dialogs. Each is made when it opens and is thrown away when it closes.

import { button, element, labelled } from "./dom.js";
import { enqueue, showProblem } from "./state.js";

/**
 * `submit` is `{ text, command }`. If the command fails, the dialog stays with all that was typed.
 * Gives `close`, `run` for other commands whose errors belong here, and the submit `button`.
 */
export function openDialog(title, content, { submit = null, look = "" } = {}) {
  const error = element("p", { class: "error", role: "alert" });
  const primary = submit && element("button", { class: "primary" }, submit.text);
  const cancel = button(submit ? "Cancel" : "Close", close, { key: "Esc" });
  const form = element(
    "form",
    { onsubmit, onkeydown },
    // Or the first button would have the focus, and a stray Enter would change a mark.
    element("h2", { id: "dialog-title", tabindex: !submit && -1, autofocus: !submit }, title),
    content,
    error,
    element("p", { class: "buttons" }, primary, cancel),
  );
  const properties = { class: look, "aria-labelledby": "dialog-title", onclose: close };
  const dialog = element("dialog", properties, form);
  let isSubmitting = false;

  function close() {
    dialog.close();
    dialog.remove();
  }

  function run(command) {
    error.textContent = "";
    return enqueue(command, (text) => {
      error.textContent = text;
      if (!dialog.open) showProblem(text);
    });
  }

  function onkeydown(event) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    primary?.click();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (!submit || isSubmitting) return;
    isSubmitting = true;
    await run(async () => {
      await submit.command();
      close();
    });
    isSubmitting = false;
  }

  document.body.append(dialog);
  dialog.showModal();
  return { close, run, form, button: primary };
}

export function textField(label, value = "", properties = {}) {
  const input = element("input", { type: "text", autocomplete: "off", value, ...properties });
  return { input, label: labelled(label, input) };
}

/** Its `number()` is null while it is empty. A decimal comma will do. */
export function numberField(label, value, properties = {}) {
  const pattern = String.raw`\s*[+\-]?(\d+[.,]?\d*|[.,]\d+)\s*`;
  const field = textField(label, value ?? "", { pattern, title: "A number", ...properties });
  field.input.addEventListener("focus", () => field.input.select());
  const number = () => (field.input.value.trim() ? Number(field.input.value.replace(",", ".")) : null);
  return { ...field, number };
}

/** `options` are pairs of a value and its text. */
export function choiceField(label, options, properties = {}) {
  const input = element("select", properties, optionsOf(options));
  return { input, label: labelled(label, input) };
}

export const optionsOf = (options) =>
  options.map(([value, text]) => element("option", { value }, text));
