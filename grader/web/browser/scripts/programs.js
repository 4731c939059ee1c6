// The web worker that runs students' programs, as the engine's requests see it: start a process,
// exchange lines with it, stop it. transport.py is the other end.

const KILLED = -9;
// One that is nearly done is worth waiting for, since a new interpreter takes longer.
const PATIENCE_MILLISECONDS = 300;

class ProgramWorker {
  output = "";
  errors = "";
  ending = null;
  isWornOut = false;
  #worker = new Worker(new URL("program-worker.js", import.meta.url), { type: "module" });
  #unfinished = 0;
  #onIdle = () => {};

  constructor(runtime) {
    this.#worker.onmessage = ({ data }) => this.#hear(data);
    this.#worker.onerror = () => this.#fail("a part of the site could not be loaded");
    this.order({ do: "boot", runtime });
  }

  order(message) {
    this.#unfinished += 1;
    this.#worker.postMessage(message);
  }

  // Whether it finishes all its orders within this time.
  idle(milliseconds = Infinity) {
    if (this.#unfinished === 0 || this.failure) return Promise.resolve(true);
    return new Promise((resolve) => {
      this.#onIdle = () => resolve(true);
      if (milliseconds < Infinity) setTimeout(resolve, milliseconds, false);
    });
  }

  end() {
    this.#worker.terminate();
  }

  #hear(data) {
    if (typeof data === "string") this.output += data;
    else if (data.errors) this.errors += data.errors;
    else if (data.failure) this.#fail(data.failure);
    else this.#finishOrder(data);
  }

  #finishOrder({ ending, isWornOut }) {
    this.ending = ending;
    this.isWornOut = isWornOut;
    this.#unfinished -= 1;
    if (this.#unfinished === 0) this.#onIdle();
  }

  #fail(failure) {
    this.failure = failure;
    this.#onIdle();
  }
}

export class Programs {
  #runtime;
  #worker = null;
  #hasProcess = false;

  constructor(runtime) {
    this.#runtime = runtime;
    this.#warmUp();
  }

  async start(request) {
    await this.stop();
    this.#warmUp();
    const worker = this.#worker;
    worker.output = worker.errors = "";
    worker.order(request);
    await worker.idle();
    this.#throwIfFailed();
    this.#hasProcess = true;
    return {};
  }

  async exchange({ lines, seconds }) {
    const worker = this.#worker;
    if (lines.length > 0) worker.order({ do: "receive", lines });
    await worker.idle(seconds * 1000);
    this.#throwIfFailed();
    const { output, errors, ending } = worker;
    worker.output = worker.errors = "";
    return { output, errors, ...ending };
  }

  // Nothing can interrupt a loop in a web worker, so the whole interpreter goes with it.
  async stop() {
    if (!this.#hasProcess) return {};
    this.#hasProcess = false;
    const worker = this.#worker;
    const isIdle = await worker.idle(PATIENCE_MILLISECONDS);
    if (!isIdle || worker.isWornOut) {
      this.close();
      this.#warmUp();
    }
    return { status: worker.ending?.status ?? (isIdle ? 0 : KILLED) };
  }

  close() {
    this.#worker?.end();
    this.#worker = null;
    this.#hasProcess = false;
  }

  #warmUp() {
    this.#worker ??= new ProgramWorker(this.#runtime);
  }

  #throwIfFailed() {
    const { failure } = this.#worker;
    if (!failure) return;
    this.close();
    throw new Error(failure);
  }
}
