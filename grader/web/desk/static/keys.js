// Every command, with its key. The toolbar and the help are made from this table too.

import * as code from "./code.js";
import { openComposer } from "./comments.js";
import { openDialog } from "./dialog.js";
import { button, element } from "./dom.js";
import * as forms from "./forms.js";
import { openMany } from "./many.js";
import * as rubric from "./rubric.js";
import { ask, enqueue, save, say, show, shown, state, turnTo } from "./state.js";
import { openHistory, openTeam } from "./team.js";

const LONG_STEP_LINES = 10;

const command = (keys, text, run, more = {}) => ({ keys: keys.split(" "), text, run, ...more });
const opener = (keys, text, run, more = {}) => command(keys, text, run, { opens: true, ...more });
const mover = (keys, text, run) => command(keys, text, run, { repeats: true });

const SECTIONS = {
  Marking: [
    command("1 2 3 4 5 6 7 8 9 0", "Toggle an item", rubric.toggleDigit, { shownAs: "1…0" }),
    command("d", "Done with this objective; go on", rubric.finishObjective),
    command("D", "Done with this student; go on", rubric.finishStudent),
    command("r", "Reopen this objective", rubric.reopen),
    command("]", "Next objective", () => rubric.moveObjective(1)),
    command("[", "Previous objective", () => rubric.moveObjective(-1)),
    opener("i", "Add an item", () => forms.openItem()),
    opener("e", "Change an item", () => forms.openItem({ editing: true })),
    opener("p", "Give partial credit", forms.openCredit),
    opener("=", "Set this objective's score", forms.openScore),
    command("u", "Undo your last edit", () => save({ do: "undo" }), { tool: "Undo" }),
  ],
  Code: [
    mover("j", "Next line", () => code.moveCursor(1)),
    mover("k", "Previous line", () => code.moveCursor(-1)),
    mover("J", "Ten lines down", () => code.moveCursor(LONG_STEP_LINES)),
    mover("K", "Ten lines up", () => code.moveCursor(-LONG_STEP_LINES)),
    opener("c", "Comment on this line", () => openComposer()),
    opener("C", "Comment on the whole hand-in", () => openComposer({ general: true })),
    command("s", "Next suggestion or comment", code.goToNextAnnotation),
    command("a", "Accept this line's suggestion", code.acceptSuggestion),
    command("Delete", "Remove this line's comment", code.removeCommentAtCursor, { shownAs: "Del" }),
  ],
  Students: [
    command("n", "Next unmarked student", () => turnTo(shown(), "unmarked"), { tool: "Next" }),
    command(".", "Next student", () => turnTo(shown(), "next")),
    command(",", "Previous student", () => turnTo(shown(), "previous"), { tool: "Back" }),
    opener("/", "Find a student", () => openMany({ searching: true })),
    opener("m", "List students, or mark many at once", () => openMany(), { tool: "Many" }),
    command("N", "Show or hide names", toggleNames, { tool: "Names" }),
    opener("h", "This student's history", () => openHistory(), { tool: "History" }),
    opener("H", "Everyone's latest edits", () => openHistory({ everyone: true })),
  ],
  Staff: [
    opener("v", "Take a side in a disagreement", forms.openSides),
    command("f", "Settle the first flag", rubric.settleFirstFlag),
    opener("o", "Override the total", forms.openTotal),
    opener("x", "Excuse the student", forms.openExcusal),
    opener("X", "Extend their deadline", forms.openExtension),
    opener("t", "Progress, means and the split", openTeam, { tool: "Team" }),
    command("w", "Write grades.csv and the reports", publish),
    opener("?", "These keys", openHelp, { tool: "All keys" }),
  ],
};
const COMMANDS = Object.values(SECTIONS).flat();

/** While a dialog is on its way, what is typed is meant for it, and must not mark anyone. */
let isDialogComing = false;

export function onKey(event) {
  // AltGr types brackets on many keyboards, and is reported as Ctrl with Alt.
  const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (isShortcut || document.querySelector("dialog[open]") || !state.student) return;
  const found = COMMANDS.find(({ keys }) => keys.includes(event.key));
  if (!found) return;
  event.preventDefault();
  if (!isDialogComing && (found.repeats || !event.repeat)) perform(found, event.key);
}

async function perform({ run, opens }, key) {
  if (opens) isDialogComing = true;
  await enqueue(() => run(key));
  if (opens) isDialogComing = false;
}

function toggleNames() {
  state.withNames = !state.withNames;
  return turnTo(shown());
}

export async function publish() {
  say("Writing the reports…");
  show(await ask("publish", { shown: shown() }, {}));
}

export function toolbarButtons() {
  const tools = COMMANDS.filter(({ tool }) => tool);
  return tools.map((each) => button(each.tool, () => perform(each), { key: each.keys[0], title: each.text }));
}

/** Each command is a button here too, for those who have no keyboard at hand. */
function openHelp() {
  function rowOf(each) {
    function choose() {
      dialog.close();
      perform(each);
    }
    const meaning = each.keys.length > 1 ? each.text : button(each.text, choose);
    return [element("dt", {}, element("kbd", {}, each.shownAs ?? each.keys[0])), element("dd", {}, meaning)];
  }
  const sections = Object.entries(SECTIONS).map(([title, commands]) =>
    element("div", {}, element("h3", {}, title), element("dl", { class: "keys" }, commands.map(rowOf))),
  );
  const dialog = openDialog("Keys", element("div", { class: "columns" }, sections), { look: "wide" });
}
