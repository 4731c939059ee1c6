
// The table of students. What it lists is all in `view`, which the page's address repeats.
const byId = (id) => document.getElementById(id);
const table = document.querySelector("table");
const everyone = [...table.tBodies[0].rows, ...byId("later-rows").content.children];
// A small class is listed whole. A large one needs short pages to stay quick.
const isLarge = everyone.length > table.tBodies[0].rows.length;
const rowsPerPage = isLarge ? 100 : Math.max(everyone.length, 1);
const USUAL_VIEW = { search: "", show: "", sort: "", order: "ascending", page: "1" };
const UNMET_STATES = table.dataset.unmetStates.split(" ");
let view = USUAL_VIEW;

const idOf = (row) => row.querySelector("a").textContent;
const nameOf = (row) => row.querySelector("span").textContent;
const sortButtons = () => [...table.tHead.querySelectorAll("button")];

// Letters that Unicode does not split into a plain letter and an accent.
const PLAIN_LETTERS = {
  "\u00df": "ss", "\u00e6": "ae", "\u00f0": "d", "\u00f8": "o", "\u00fe": "th",
  "\u0111": "d", "\u0127": "h", "\u0131": "i", "\u0142": "l", "\u0153": "oe",
};
const ACCENTS_AND_APOSTROPHES = /[\p{M}'`\u2018\u2019\u02bb\u02bc]/gu;

function asTyped(text) {
  const bare = text.toLowerCase().normalize("NFKD").replace(ACCENTS_AND_APOSTROPHES, "");
  return bare.replace(/[^ -~]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

const searchTexts = new Map();

function searchTextOf(row) {
  if (!searchTexts.has(row)) {
    searchTexts.set(row, asTyped(`${idOf(row)} ${nameOf(row)} ${row.cells[0].dataset.also ?? ""}`));
  }
  return searchTexts.get(row);
}

function searched(rows) {
  const words = asTyped(view.search).split(/[\s,]+/).filter(Boolean);
  return rows.filter((row) => words.every((word) => searchTextOf(row).includes(word)));
}

function filtered(rows) {
  if (!view.show) return rows;
  const matches = (row, filter) => row.dataset.filters.split(" ").includes(filter);
  const column = byId("filter").selectedOptions[0].dataset.column;
  if (!column) return rows.filter((row) => matches(row, view.show));
  const isUnmet = (row) => UNMET_STATES.includes(row.cells[column].classList[0]);
  return rows.filter((row) => isUnmet(row) && !matches(row, "excused"));
}

function scoreIn(cell) {
  // A blank mark is not a zero: it sorts below every mark.
  return cell.dataset.score ? Number(cell.dataset.score) : Number.MIN_SAFE_INTEGER;
}

function sorted(rows) {
  const button = sortButtons().find((each) => each.dataset.sort === view.sort);
  if (!button) return rows;
  const column = button.closest("th").cellIndex;
  const textOf = { id: idOf, name: nameOf }[view.sort];
  const keyOf = textOf ?? ((row) => scoreIn(row.cells[column]));
  const compare = textOf ? new Intl.Collator(undefined, { numeric: true }).compare : (a, b) => a - b;
  const keyed = rows.map((row) => ({ row, key: keyOf(row) }));
  if (view.order === "descending") keyed.sort((a, b) => compare(b.key, a.key));
  else keyed.sort((a, b) => compare(a.key, b.key));
  return keyed.map(({ row }) => row);
}

const chosenRows = () => sorted(searched(filtered(everyone)));

function addInspectButton(row) {
  const button = element("button", "Inspect");
  button.dataset.inspect = row.dataset.index;
  button.ariaLabel = `Inspect ${idOf(row)}`;
  row.insertCell().append(button);
}

function listRows(chosen, start, rowCount) {
  const rows = chosen.slice(start, start + rowCount);
  for (const row of rows) if (!row.querySelector("button")) addInspectButton(row);
  table.tBodies[0].replaceChildren(...rows);
  const range = `${start + 1} to ${start + rows.length} of ${chosen.length}`;
  byId("shown").textContent = rows.length ? range : "Nobody matches";
}

function drawControls() {
  if (byId("search").value !== view.search) byId("search").value = view.search;
  byId("filter").value = view.show;
  for (const heading of table.tHead.rows[0].cells) heading.ariaSort = null;
  for (const button of sortButtons()) {
    const isSorting = button.dataset.sort === view.sort;
    button.className = isSorting ? view.order : "";
    if (isSorting) button.closest("th").ariaSort = view.order;
  }
}

function draw() {
  drawControls();
  const chosen = chosenRows();
  const pageCount = Math.max(1, Math.ceil(chosen.length / rowsPerPage));
  const page = Math.min(Math.max(parseInt(view.page) || 1, 1), pageCount);
  view = { ...view, page: String(page) };
  listRows(chosen, (page - 1) * rowsPerPage, rowsPerPage);
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === pageCount;
  byId("previous").hidden = byId("next").hidden = pageCount === 1;
}

function writeAddress() {
  const unusual = Object.entries(view).filter(([key, value]) => value !== USUAL_VIEW[key]);
  history.replaceState(null, "", `#${new URLSearchParams(unusual)}`);
}

const addressHasView = () => location.hash.includes("=");

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  view = { ...USUAL_VIEW };
  for (const key of Object.keys(view)) view[key] = given.get(key) ?? view[key];
  // After a regrade, an old address may name a mistake that nobody makes any more.
  if (![...byId("filter").options].some((option) => option.value === view.show)) view.show = "";
  if (view.order !== "descending") view.order = "ascending";
  draw();
}

function changeView(changes) {
  view = { ...view, page: "1", ...changes };
  draw();
  writeAddress();
  table.parentNode.scrollTop = 0;
}

function onButton({ inspect: index, show, sort }) {
  if (index) inspect(everyone[index]);
  if (sort) {
    const reverses = view.sort === sort && view.order === "ascending";
    changeView({ sort, order: reverses ? "descending" : "ascending" });
  }
  if (show) {
    changeView({ search: "", show });
    byId("filter").focus();
    byId("students").scrollIntoView();
  }
}

function addControls() {
  for (const label of table.tHead.querySelectorAll("[data-sort]")) {
    const button = element("button", label.textContent);
    button.dataset.sort = label.dataset.sort;
    label.replaceWith(button);
  }
  table.tHead.rows[0].append(Object.assign(element("th", "Source"), { scope: "col" }));
  for (const control of document.querySelectorAll("[hidden]")) control.hidden = false;
  for (const pre of document.querySelectorAll("details > .source")) {
    const highlightSample = () => highlight(pre, pre.textContent, pre.dataset.commentStart);
    pre.parentNode.addEventListener("toggle", highlightSample, { once: true });
  }
}

addControls();
document.addEventListener("click", (event) => onButton(event.target.dataset));
byId("search").oninput = () => changeView({ search: byId("search").value });
byId("filter").onchange = () => changeView({ show: byId("filter").value });
byId("previous").onclick = () => changeView({ page: String(Number(view.page) - 1) });
byId("next").onclick = () => changeView({ page: String(Number(view.page) + 1) });
byId("close").onclick = () => byId("inspect").close();
// A link within the page must not cost the view its address.
addEventListener("hashchange", () => (addressHasView() ? readAddress() : writeAddress()));
addEventListener("beforeprint", () => listRows(chosenRows(), 0, everyone.length));
addEventListener("afterprint", draw);
readAddress();
const isNewVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
if (isNewVisit && addressHasView()) byId("students").scrollIntoView();
