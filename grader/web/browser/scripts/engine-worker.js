// The web worker in which ARCHIE grades. No student's code runs here.
//
// The engine waits for each answer of the page in the middle of a Python call. A browser that can
// suspend WebAssembly does that itself. In any other, we block on a request that relay.js answers.
import { startPython } from "./python.js";

const OPEN_ENGINE = `
import sys
from pyodide.ffi import run_sync
sys.path.insert(0, "/archie")
from grader.web.browser.engine import BrowserEngine
BrowserEngine(spec, (lambda request: run_sync(ask(request))) if suspends else ask)
`;

let engine, suspends, onAnswer;

function askAndSuspend(request) {
  postMessage({ request });
  return new Promise((resolve) => (onAnswer = resolve));
}

function askAndBlock(address, request) {
  const call = new XMLHttpRequest();
  call.open("POST", address, false);
  call.send(request);
  if (call.status !== 200) throw new Error(`the relay did not answer (${call.status})`);
  return call.responseText;
}

function callEngine(method, ...details) {
  return suspends ? engine[method].callPromising(...details) : engine[method](...details);
}

const tasks = {
  async open({ runtime, relay }) {
    suspends = !relay;
    const { python, kitFolder } = await startPython(runtime, {
      libraries: ["libraries.zip"],
      onSnapshot: (snapshot) => postMessage({ snapshot }, [snapshot.buffer]),
    });
    const ask = suspends ? askAndSuspend : (request) => askAndBlock(relay, request);
    const globals = python.toPy({ spec: `${kitFolder}/assignment.yaml`, ask, suspends });
    engine = python.runPython(OPEN_ENGINE, { globals });
    await callEngine("rehearse");
  },
  async check({ texts }) {
    return JSON.parse(await callEngine("check", JSON.stringify(texts)));
  },
};

onmessage = async ({ data }) => {
  if ("answer" in data) return onAnswer(data.answer);
  try {
    postMessage({ result: await tasks[data.task](data) });
  } catch (error) {
    postMessage({ failure: String(error) });
  }
};
