// Starting Pyodide in a web worker, with the ARCHIE of the site's kit in /archie.
//
// A start from nothing takes seconds, and each endless loop costs an interpreter. So all share one
// `runtime`: the address of Pyodide's `folder`, its `compiled` WebAssembly, and a `snapshot` of the
// first interpreter's memory.

export const HOME = "/home/work";
const WEBASSEMBLY = "pyodide.asm.wasm";

async function fetched(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address} could not be loaded: ${response.status}`);
  return response;
}

async function ownFile(name) {
  return (await fetched(new URL(name, import.meta.url))).arrayBuffer();
}

export async function compileRuntime(folder) {
  const response = await fetched(folder + WEBASSEMBLY);
  // Only the streaming compiler's work is cached, but it wants a type that old hosts do not send.
  const compiled =
    response.headers.get("Content-Type") === "application/wasm"
      ? await WebAssembly.compileStreaming(response)
      : await WebAssembly.compile(await response.arrayBuffer());
  return { folder, compiled };
}

// Pyodide has no setting for this. The promise rejects if the module cannot start, where Pyodide
// would only log that, and wait for ever.
function offerCompiled({ folder, compiled }) {
  const realFetch = fetch;
  globalThis.fetch = async (address, ...rest) =>
    String(address) === folder + WEBASSEMBLY ? new Response() : realFetch(address, ...rest);
  return new Promise((_, fail) => {
    WebAssembly.instantiateStreaming = async (_, imports) => {
      const starting = WebAssembly.instantiate(compiled, imports);
      starting.catch(fail);
      return { module: compiled, instance: await starting };
    };
  });
}

async function start({ folder, snapshot }) {
  const [loader, emscripten] = await Promise.all(
    ["pyodide.js", "pyodide.asm.js"].map((name) => import(folder + name)),
  );
  return loader.loadPyodide({
    indexURL: folder,
    packageBaseUrl: folder,
    createPyodideModule: emscripten.default,
    env: { HOME, PYTHONHASHSEED: "0", PYTHONUTF8: "1" },
    ...(snapshot ? { _loadSnapshot: snapshot } : { _makeSnapshot: true }),
  });
}

// `libraries` are zips to unpack beside ARCHIE. `onSnapshot` is called if the runtime has none.
export async function startPython(runtime, { libraries = [], onSnapshot } = {}) {
  const [python, kit, ...others] = await Promise.all([
    Promise.race([offerCompiled(runtime), start(runtime)]),
    ...["kit.zip", ...libraries].map(ownFile),
  ]);
  if (!runtime.snapshot) onSnapshot(python.makeMemorySnapshot());
  const { FS } = python;
  python.unpackArchive(kit, "zip", { extractDir: "/kit" });
  const kitFolder = `/kit/${FS.readdir("/kit").at(-1)}`;
  const wheel = FS.readdir(`${kitFolder}/.archie`).find((name) => name.endsWith(".whl"));
  for (const archive of [FS.readFile(`${kitFolder}/.archie/${wheel}`), ...others]) {
    python.unpackArchive(archive, "zip", { extractDir: "/archie" });
  }
  return { python, kitFolder };
}
