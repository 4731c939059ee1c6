// The page's end of the engine: one run at a time, and a new engine if the old one fails.
import { Programs } from "./programs.js";
import { compileRuntime } from "./python.js";

async function openRelay() {
  const { serviceWorker } = navigator;
  if (!serviceWorker) {
    throw new Error("this browser needs the site's address to begin with https");
  }
  const script = new URL("relay.js", document.baseURI);
  await serviceWorker.register(script);
  const { active } = await serviceWorker.ready;
  if (serviceWorker.controller?.scriptURL !== script.href) {
    const claimed = new Promise((resolve) => (serviceWorker.oncontrollerchange = resolve));
    active.postMessage("claim");
    await claimed;
  }
  // Each tab has an address of its own.
  return `${script}?${crypto.randomUUID()}`;
}

export class Engine {
  #pyodide;
  #programs;
  #worker;
  #opening = null;
  #task;
  #queue = Promise.resolve();
  #newestRun = 0;
  #currentRun = null;

  // `pyodide` is the address of Pyodide's folder.
  constructor(pyodide) {
    this.#pyodide = pyodide;
  }

  open() {
    this.#opening ??= this.#open().catch((error) => this.#giveUp(error));
    return this.#opening;
  }

  // The report and a line of news, or null if a later call has taken this one's place.
  check(texts) {
    const run = ++this.#newestRun;
    const result = this.#queue.then(() => this.#check(run, texts));
    this.#queue = result.catch(() => {});
    return result;
  }

  async #check(run, texts) {
    await this.open();
    if (run !== this.#newestRun) return null;
    this.#currentRun = run;
    const result = await this.#perform({ task: "check", texts })
      .catch((error) => this.#giveUp(error))
      .finally(() => (this.#currentRun = null));
    return run === this.#newestRun ? result : null;
  }

  async #open() {
    const relay = "Suspending" in WebAssembly ? "" : await openRelay();
    if (relay) {
      const channel = new BroadcastChannel(relay);
      channel.onmessage = async ({ data }) => channel.postMessage(await this.#answer(data));
    }
    const runtime = await compileRuntime(this.#pyodide);
    const worker = new Worker(new URL("engine-worker.js", import.meta.url), { type: "module" });
    this.#worker = worker;
    worker.onerror = () => this.#task.reject(new Error("a part of the site could not be loaded"));
    worker.onmessage = async ({ data }) => {
      if ("request" in data) worker.postMessage({ answer: await this.#answer(data.request) });
      else if ("snapshot" in data) this.#programs = new Programs({ ...runtime, ...data });
      else if ("failure" in data) this.#task.reject(new Error(data.failure));
      else this.#task.resolve(data.result);
    };
    await this.#perform({ task: "open", runtime, relay });
  }

  #perform(task) {
    this.#worker.postMessage(task);
    return new Promise((resolve, reject) => (this.#task = { resolve, reject }));
  }

  async #answer(text) {
    const request = JSON.parse(text);
    const isStale = this.#currentRun !== null && this.#currentRun !== this.#newestRun;
    if (isStale && request.do !== "stop") return JSON.stringify({ superseded: true });
    const answer = await this.#programs[request.do](request).catch((error) => ({
      fault: error.message,
    }));
    return JSON.stringify(answer);
  }

  #giveUp(error) {
    this.#worker?.terminate();
    this.#programs?.close();
    this.#opening = null;
    throw error;
  }
}
