// One Pyodide that stands for many processes. Starting one is slow, so we copy its memory
// once ARCHIE's worker is ready, and each process begins with that copy put back.
//
// The copy leaves out what Pyodide keeps in JavaScript. So from then on we call only Python's C
// interface, and renew the files ourselves.
import { Disk } from "./disk.js";
import { Flooded, Output } from "./output.js";
import { startPython } from "./python.js";

const PREPARE = `
import runpy
host = runpy.run_path("/archie/grader/web/browser/program_host.py")
host["prepare"]("/archie/grader/languages/python/worker/start.py")
f"{id(host['begin'])} {id(host['receive'])}"
`;
const SIGALRM = 14;
const SEGMENTATION_FAULT = -11;
const TICK_MILLISECONDS = 100;
const POLLS_FOR_EACH_LOOK_AT_THE_CLOCK = 64;
const PAGE_BYTES = 65536;
// WebAssembly's memory never shrinks, so an interpreter that has grown by this much is replaced.
const LARGEST_KEPT_GROWTH_BYTES = 64 * 2 ** 20;

// Python polls this for a signal while it runs. The worker answers a tick by saying where it is.
function ticker() {
  let polls = 0;
  let lastTick = 0;
  return {
    get 0() {
      polls += 1;
      if (polls % POLLS_FOR_EACH_LOOK_AT_THE_CLOCK !== 0) return 0;
      if (performance.now() - lastTick < TICK_MILLISECONDS) return 0;
      lastTick = performance.now();
      return SIGALRM;
    },
    set 0(_) {},
  };
}

export class Interpreter {
  // Once the process has ended: its `status`, and what it `lacks` or that it ran `outOfStack`.
  ending = null;
  #module;
  #host;
  #output = new Output();
  #disk;
  #memory;
  #stackPointer;
  #mostMemoryBytes = Infinity;
  #hasCrashed = false;

  static async boot(runtime) {
    const { python } = await startPython(runtime);
    return new Interpreter(python);
  }

  constructor(python) {
    this.#module = python._module;
    this.#disk = new Disk(python, this.#output);
    const [begin, receive] = python.runPython(PREPARE).split(" ").map(Number);
    this.#host = { begin, receive };
    python.setInterruptBuffer(ticker());
    this.#memory = this.#module.HEAPU8.slice();
    this.#stackPointer = this.#module.stackSave();
    this.#limitGrowth();
  }

  get isWornOut() {
    const growthBytes = this.#module.HEAPU8.length - this.#memory.length;
    return this.#hasCrashed || growthBytes > LARGEST_KEPT_GROWTH_BYTES;
  }

  start({ files, packages, memoryBytes, outputBytes, diskBytes }) {
    this.#module.HEAPU8.set(this.#memory);
    this.#module.stackRestore(this.#stackPointer);
    this.#mostMemoryBytes = this.#memory.length + memoryBytes;
    this.#output.renew(outputBytes);
    this.#disk.renew(files, diskBytes);
    this.ending = null;
    this.#call(this.#host.begin, JSON.stringify(packages));
  }

  receive(line) {
    if (!this.ending) this.#call(this.#host.receive, line);
  }

  #call(pythonFunction, text) {
    const module = this.#module;
    try {
      const characters = module.stringToNewUTF8(text);
      const bytes = module._PyBytes_FromString(characters);
      module._free(characters);
      if (module._PyObject_CallOneArg(pythonFunction, bytes)) {
        module._Py_DecRef(bytes);
      } else {
        module._PyErr_Print();
        this.ending = { status: 1 };
      }
    } catch (error) {
      this.ending = this.#endingFor(error);
    }
    this.#output.flush();
  }

  #endingFor(error) {
    if (error instanceof Flooded) return { status: 1 };
    if (error.name === "ExitStatus") return { status: error.status, lacks: this.#disk.lacks() };
    this.#hasCrashed = true;
    // Firefox has a name of its own for the end of the stack.
    const outOfStack = ["RangeError", "InternalError"].includes(error.name);
    return { status: SEGMENTATION_FAULT, outOfStack };
  }

  // An allocation that is refused here is a MemoryError in Python, and the tab never pays for it.
  #limitGrowth() {
    const { grow } = WebAssembly.Memory.prototype;
    const allows = (bytes) => bytes <= this.#mostMemoryBytes;
    WebAssembly.Memory.prototype.grow = function (pages) {
      if (!allows(this.buffer.byteLength + pages * PAGE_BYTES)) throw new RangeError("no memory");
      return grow.call(this, pages);
    };
  }
}
