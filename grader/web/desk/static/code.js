// The student's files, with comments and suggestions at their lines, and the marker's cursor.

import { openComposer } from "./comments.js";
import { button, byId, element, fill, remark } from "./dom.js";
import { enqueue, save, say, state } from "./state.js";

/** Every line of every file, in order, each with its `file`, `line` and `row` on the page. */
let lines = [];

const isAt = (one, other) => one.file === other?.file && one.line === other?.line;

const indexOf = (place) => lines.findIndex((each) => isAt(each, place));

export function drawCode() {
  const { files } = state.student;
  lines = [];
  fill(
    byId("code"),
    annotationsAt({ file: "", line: 0 }),
    files.length ? files.map(fileOf) : remark("There is no code to show."),
  );
  lines[indexOf(state.cursor)]?.row.setAttribute("aria-current", "true");
}

function fileOf({ name, title, lines: pieces }) {
  const rows = pieces.map((own, index) => {
    const place = { file: name, line: index + 1 };
    const text = own.map(([style, words]) => element("span", { class: style }, words));
    const properties = { class: "line", "data-line": place.line, onclick: () => onClick(place) };
    const row = element("div", properties, element("code", {}, text));
    lines.push({ ...place, row });
    return [row, annotationsAt(place)];
  });
  return element("div", { class: "file" }, element("h2", {}, title), rows);
}

function onClick(place) {
  // A drag selects code to copy, and is no click on a line.
  if (!getSelection().isCollapsed) return;
  enqueue(() => {
    putCursor(place);
    openComposer();
  });
}

function annotationsAt(place) {
  const { comments, suggestions } = state.student;
  return [
    comments.filter((each) => isAt(each, place)).map(commentOf),
    suggestions.filter((each) => isAt(each, place)).map(suggestionOf),
  ];
}

function commentOf(comment) {
  const author = comment.private ? `${comment.by}, privately` : comment.by;
  const lost = comment.lost_line !== null && `\n(Its line is gone: ${comment.lost_line})`;
  return element(
    "div",
    { class: comment.private ? "annotation private" : "annotation" },
    element("p", { class: "message" }, element("b", {}, author), " ", comment.text, lost),
    button("Edit", () => enqueue(() => openComposer({ comment }))),
    button("Remove", () => enqueue(() => removeComment(comment))),
  );
}

function suggestionOf(suggestion) {
  const { text, item } = suggestion;
  const effect = item && element("span", { class: "remark" }, `\n${item.text} (${item.points})`);
  return element(
    "div",
    { class: "annotation suggestion" },
    element("p", { class: "message" }, element("b", {}, "Suggestion"), " ", text, effect),
    button("Accept", () => enqueue(() => accept(suggestion)), { key: "a" }),
  );
}

const removeComment = ({ id }) => save({ do: "uncomment", id });

async function accept({ index, file }) {
  await save({ do: "accept", index });
  const next = nextOf(state.student.suggestions.filter((each) => each.line && each.file === file));
  if (next) putCursor(next);
}

export function putCursor(place) {
  const found = lines[indexOf(place)];
  lines[indexOf(state.cursor)]?.row.removeAttribute("aria-current");
  state.cursor = found ? { file: found.file, line: found.line } : null;
  found?.row.setAttribute("aria-current", "true");
  found?.row.scrollIntoView({ block: "nearest" });
}

export function moveCursor(distance) {
  const index = Math.max(0, Math.min(lines.length - 1, indexOf(state.cursor) + distance));
  putCursor(lines[index]);
}

/** Bring a file to the top, with the cursor on its first suggestion, or else its first line. */
export function goToFile(name) {
  const first = lines.find(({ file }) => file === name) ?? lines[0];
  const isTop = first === lines[0];
  if (isTop) byId("code").scrollTop = 0;
  else first.row.parentElement.scrollIntoView({ block: "start" });
  putCursor(inOrder(state.student.suggestions).find(({ file }) => file === first?.file) ?? first);
}

const inOrder = (places) => [...places].sort((one, other) => indexOf(one) - indexOf(other));

function nextOf(places) {
  const ordered = inOrder(places);
  return ordered.find((each) => indexOf(each) > indexOf(state.cursor)) ?? ordered[0];
}

export function goToNextAnnotation() {
  const { comments, suggestions } = state.student;
  const next = nextOf([...comments, ...suggestions].filter(({ line }) => line));
  if (next) putCursor(next);
  else say("No line has a suggestion or a comment.");
}

/** Only the one at the cursor is accepted, so that none is accepted unseen. */
export async function acceptSuggestion() {
  const { suggestions } = state.student;
  const here = suggestions.find((each) => isAt(each, state.cursor));
  if (here) return accept(here);
  const next = nextOf(suggestions.filter(({ line }) => line));
  if (next) putCursor(next);
  return say(next ? "Press a again to accept this one." : "No line has a suggestion.");
}

export async function removeCommentAtCursor() {
  const here = state.student.comments.findLast((each) => isAt(each, state.cursor));
  return here ? removeComment(here) : say("This line has no comment.");
}
