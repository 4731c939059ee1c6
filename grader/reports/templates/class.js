"use strict";
const byId = (id) => document.getElementById(id);
const table = document.querySelector("table");
const everyone = [...table.tBodies[0].rows, ...byId("later-rows").content.children];
// A small class is listed whole. A large one needs short pages to stay quick.
const pageRows = everyone.length > table.tBodies[0].rows.length ? 100 : everyone.length;
let ordered = everyone;
let page = 0;

// Students' text only ever becomes a text node.
function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const idOf = (row) => row.querySelector("a").textContent;

function draw(wantedPage = 0) {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean);
  const filter = byId("filter").value;
  const chosen = ordered.filter((row) => {
    if (!words.every((word) => (row.text ??= folded(row.cells[0].textContent)).includes(word))) return false;
    if (/^\d+$/.test(filter)) return !["met", ""].includes(row.cells[filter].className);
    return !filter || row.dataset.tags.split(" ").includes(filter);
  });
  page = wantedPage;
  const start = page * pageRows;
  const rows = chosen.slice(start, start + pageRows);
  for (const row of rows.filter((row) => !row.querySelector("button"))) {
    const button = element("button", "Inspect");
    button.dataset.open = row.dataset.place;
    button.ariaLabel = `Inspect ${idOf(row)}`;
    row.insertCell().append(button);
  }
  table.tBodies[0].replaceChildren(...rows);
  table.parentNode.scrollTop = 0;
  byId("shown").textContent = rows.length ? `${start + 1} to ${start + rows.length} of ${chosen.length}` : "Nobody matches";
  byId("previous").disabled = page === 0;
  byId("next").disabled = start + pageRows >= chosen.length;
  byId("previous").hidden = byId("next").hidden = chosen.length <= pageRows;
}

function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const column = heading.cellIndex;
  const compare = column ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
  // A blank mark is not a zero: it sorts below every mark.
  const key = column ? (row) => Number(row.cells[column].dataset.score || -1e9) : idOf;
  ordered = everyone.map((row) => [key(row), row]).sort((a, b) => direction * compare(a[0], b[0])).map((pair) => pair[1]);
  draw();
}

// One rough lexer serves every language: all that it is told is how a comment starts.
const KEYWORDS = "and as assert break check-[a-z]+ class cond const continue def define(?:-struct)? elif else enum except fn for " +
  "from if impl import in is lambda let local loop match mut not or pass pub raise require return struct try use while with yield";

function highlight(pre, text, comment) {
  const kinds = {
    comment: comment ? comment.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") + ".*" : "(?!)",
    string: String.raw`"""[^]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'(?![\w(])`,
    number: String.raw`\b\d[\d_.]*`,
    keyword: String.raw`(?<![\w-])(?:${KEYWORDS.replaceAll(" ", "|")})(?![\w-])`,
    plain: String.raw`\w+|\s+|[^]`,
  };
  const pattern = new RegExp(Object.values(kinds).map((kind) => `(${kind})`).join("|"), "g");
  let line = element("span", "", "line");
  pre.replaceChildren(line);
  for (const match of text.trimEnd().matchAll(pattern)) {
    const kind = Object.keys(kinds)[match.slice(1).findIndex(Boolean)];
    for (const part of match[0].split(/(?<=\n)/)) {
      line.append(kind === "plain" ? part : element("span", part, kind));
      if (part.endsWith("\n")) line = pre.appendChild(element("span", "", "line"));
    }
  }
  return pre;
}

async function inspect(place) {
  const size = Number(table.dataset.batchStudents);
  let text = document.querySelectorAll(".batch")[Math.floor(place / size)].textContent;
  if (!text.startsWith("[")) {
    const bytes = new Blob([Uint8Array.from(atob(text), (character) => character.charCodeAt(0))]);
    text = await new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).text();
  }
  const file = JSON.parse(text)[place % size];
  const link = Object.assign(element("a", "The student's report"), { href: everyone[place].querySelector("a").getAttribute("href") });
  byId("file-title").textContent = everyone[place].cells[0].textContent;
  byId("file-body").replaceChildren(
    link,
    ...file.sections.flatMap(([title, items]) => [element("h3", title), ...items.map((item) => element("pre", item))]),
    ...file.sources.flatMap(([name, source]) => [element("h3", name), highlight(element("pre", "", "source"), source, file.comment)]),
  );
  byId("file").showModal();
}

for (const heading of table.tHead.rows[0].cells) {
  heading.replaceChildren(element("button", heading.textContent));
  heading.onclick = () => sortBy(heading);
}
table.tHead.rows[0].append(Object.assign(element("th", "Source"), { scope: "col" }));
for (const pre of document.querySelectorAll("details > .source")) {
  pre.parentNode.addEventListener("toggle", () => highlight(pre, pre.textContent, pre.dataset.comment), { once: true });
}
for (const control of document.querySelectorAll("[hidden]")) control.hidden = false;
document.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.open) inspect(Number(dataset.open));
  if (dataset.show) {
    byId("search").value = "";
    byId("filter").value = dataset.show;
    draw();
    byId("filter").focus();
    byId("students").scrollIntoView();
  }
});
byId("search").oninput = byId("filter").onchange = () => draw();
byId("previous").onclick = () => draw(page - 1);
byId("next").onclick = () => draw(page + 1);
byId("close").onclick = () => byId("file").close();
draw();
