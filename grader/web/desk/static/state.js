// What the page shows, and its talk with the server.
//
// Nothing is shown as done until the server has it on disk. Commands run one at a time, in the
// order of their keys, so the page cannot move on ahead of a save. When one fails, those that
// were typed after it are dropped.

import { byId } from "./dom.js";

export const state = {
  student: null,
  progress: null,
  withNames: false,
  objectiveId: null,
  /** The marker's place in the code: a file's name and a line. */
  cursor: null,
};

let queue = Promise.resolve();
let pendingCount = 0;
let failureCount = 0;
let redraw = () => {};

export function onChange(listener) {
  redraw = listener;
}

export const isBusy = () => pendingCount > 0;

/** Run a command after those before it. The promise says whether it succeeded. */
export function enqueue(command, report = showProblem) {
  const failuresBefore = failureCount;
  setPending(+1);
  queue = queue.then(async () => {
    try {
      if (failureCount !== failuresBefore) return false;
      await command();
      return true;
    } catch (error) {
      failureCount += 1;
      report(error.message);
      return false;
    } finally {
      setPending(-1);
    }
  });
  return queue;
}

function setPending(change) {
  pendingCount += change;
  document.querySelector("main").setAttribute("aria-busy", isBusy());
}

export function showProblem(text) {
  byId("problem").textContent = text;
  if (text) say("");
}

export function say(text) {
  byId("message").textContent = text;
}

/** With a `body`, it is a POST. */
export async function ask(name, query = {}, body = null) {
  const search = new URLSearchParams(state.withNames ? { ...query, names: "" } : query);
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const response = await fetch(`${name}?${search}`, options).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!answer) {
    throw new Error("I have lost contact. Run `archie mark` again, and open its new address.");
  }
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const shown = () => state.student.target.handle;

export const objective = () => state.student.objectives.find(({ id }) => id === state.objectiveId);

export function show({ student, progress, message }) {
  const isAnother = student.target.handle !== state.student?.target.handle;
  Object.assign(state, { student, progress });
  history.replaceState(null, "", `#${shown()}`);
  say(message);
  redraw(isAnother);
}

export async function turnTo(handle, move = "") {
  show(await ask("student", { shown: handle, move }));
}

/** Save an action. It is on the student who is shown, unless there are `targets` from a list. */
export async function save(action, { place = {}, targets = null } = {}) {
  const request = {
    shown: shown(),
    action,
    targets: targets ?? [{ ...state.student.target, ...place }],
    many: targets !== null,
  };
  const page = await ask("act", {}, request).catch((error) => {
    throw new Error(`Not saved. ${error.message}`);
  });
  showProblem("");
  show(page);
}
