// A process's files, descriptors and sockets, which Pyodide keeps outside its memory.
import { HOME } from "./python.js";

// program_host.py leaves this behind.
const LACKS_FILE = "/tmp/lacks";
const FIRST_FREE_DEVICE = 80;

export class Disk {
  #fs;
  #errors;
  #roomBytes = Infinity;

  constructor(python, output) {
    this.#fs = python.FS;
    this.#errors = python.ERRNO_CODES;
    ["output", "errors"].forEach((name, number) => {
      this.#addDevice(name, FIRST_FREE_DEVICE + number, (bytes) => output.write(name, bytes));
    });
    this.#limitFiles();
    // Pyodide would make a WebSocket of it.
    python._module.SOCKFS.createSocket = () => this.#refuse("ENETUNREACH");
    this.renew({}, Infinity);
  }

  // Begin again with only these files, which are in base 64.
  renew(files, roomBytes) {
    const fs = this.#fs;
    for (const stream of fs.streams) if (stream) fs.close(stream);
    fs.open("/dev/null", "r");
    fs.open("/dev/output", "w");
    fs.open("/dev/errors", "w");
    fs.chdir("/");
    for (const folder of ["/home", "/tmp"]) this.#empty(folder);
    fs.mkdirTree(HOME);
    this.#roomBytes = Infinity;
    for (const [name, encoded] of Object.entries(files)) {
      const path = `${HOME}/${name}`;
      fs.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      fs.writeFile(path, Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0)));
    }
    this.#roomBytes = roomBytes;
    fs.chdir(HOME);
  }

  lacks() {
    const fs = this.#fs;
    return fs.analyzePath(LACKS_FILE).exists ? fs.readFile(LACKS_FILE, { encoding: "utf8" }) : "";
  }

  #empty(folder) {
    const fs = this.#fs;
    fs.mkdirTree(folder);
    fs.chmod(folder, 0o777);
    for (const name of fs.readdir(folder)) {
      if (name === "." || name === "..") continue;
      const path = `${folder}/${name}`;
      if (fs.isDir(fs.lstat(path).mode)) {
        this.#empty(path);
        fs.rmdir(path);
      } else {
        fs.unlink(path);
      }
    }
  }

  #addDevice(name, number, onBytes) {
    const device = this.#fs.makedev(number, 0);
    this.#fs.registerDevice(device, {
      open(stream) {
        stream.seekable = false;
      },
      write(stream, buffer, offset, length) {
        onBytes(new Uint8Array(buffer.buffer, buffer.byteOffset + offset, length));
        return length;
      },
    });
    this.#fs.mkdev(`/dev/${name}`, device);
  }

  // Files live in the tab's own memory. All that is added to any of them counts.
  #limitFiles() {
    const fs = this.#fs;
    const { write } = fs;
    fs.write = (stream, buffer, offset, length, ...rest) => {
      if (fs.isFile(stream.node.mode)) {
        this.#roomBytes -= Math.max(stream.position + length - stream.node.usedBytes, 0);
        if (this.#roomBytes < 0) this.#refuse("ENOSPC");
      }
      return write(stream, buffer, offset, length, ...rest);
    };
  }

  #refuse(code) {
    throw new this.#fs.ErrnoError(this.#errors[code]);
  }
}
