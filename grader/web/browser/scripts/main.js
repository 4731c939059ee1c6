// Run Diagnostics: from the editor's files, through the engine, to the report.
import { Engine } from "./engine.js";
import { showReport } from "./report.js";
import { Workbench } from "./workbench.js";

const element = (id) => document.getElementById(id);
const settings = JSON.parse(element("settings").textContent);
const [panel, news, activity, results] = ["diagnostics", "news", "activity", "results"].map(element);
const workbench = new Workbench(settings);
const engine = new Engine(new URL(settings.pyodide, document.baseURI).href);
let runs = 0;
let runningTexts = null;

function tellOfFailure(error) {
  console.error(error);
  const reason = error.message.trim().split("\n").at(-1);
  news.textContent =
    `I cannot check your work just now (${reason}). Your code is safe in the editor. ` +
    "Try again, or reload the page.";
  activity.textContent = "";
}

async function run() {
  const { texts } = workbench;
  if (JSON.stringify(texts) === runningTexts) return;
  runningTexts = JSON.stringify(texts);
  activity.textContent = "Running diagnostics…";
  try {
    const result = await engine.check(texts);
    if (!result) return;
    showReport(result.page);
    news.textContent = result.news;
    panel.dataset.runs = ++runs;
    activity.textContent = `Run ${runs}, at ${new Date().toLocaleTimeString()}.`;
    results.hidden = false;
    results.hash = element("debrief") ? "debrief" : "status";
    results.textContent = element("debrief") ? "Read the debrief" : "Read the report";
  } catch (error) {
    tellOfFailure(error);
  }
  runningTexts = null;
}

function onKey(event) {
  if (!(event.ctrlKey || event.metaKey) || !["Enter", "s"].includes(event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  run();
}

element("run").onclick = run;
panel.addEventListener("keydown", onKey, { capture: true });
element("workbench").hidden = false;
element("waiting").remove();
engine.open().then(() => {
  panel.dataset.runs ??= 0;
  if (!runningTexts) activity.textContent = "Ready.";
}, tellOfFailure);
