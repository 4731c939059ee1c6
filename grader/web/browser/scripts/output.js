// What a process writes, on its way to the page. Each character stands for one byte.
//
// A reply of the worker is posted at once, since the next call may never end. Printed text waits
// for the next reply, or a loop of small prints would bury the page in messages.

const REPLY_MARK = "\x1e";
// This reply only says where a call is, and so does not end that call's allowance of output.
const BUSY_REPLY = /^\x1e\w+\["busy"/;
const CHUNK_BYTES = 8192;
const MOST_BYTES_OF_A_PROCESS = 256 * 2 ** 20;

// It unwinds the whole interpreter, so no program can catch it.
export class Flooded extends Error {}

function asText(bytes) {
  let text = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    text += String.fromCharCode.apply(null, bytes.subarray(start, start + CHUNK_BYTES));
  }
  return text;
}

export class Output {
  #waiting = { output: "", errors: "" };
  #allowedBytes = Infinity;
  #printedBytes = 0;
  #allBytes = 0;

  // One call may print `limitBytes`. The engine must see that passed, so a little more gets by.
  renew(limitBytes) {
    this.#allowedBytes = limitBytes + CHUNK_BYTES;
    this.#printedBytes = this.#allBytes = 0;
  }

  // `stream` is "output" or "errors".
  write(stream, bytes) {
    this.#allBytes += bytes.length;
    if (this.#allBytes > MOST_BYTES_OF_A_PROCESS) throw new Flooded();
    if (stream === "output" && bytes[0] === REPLY_MARK.charCodeAt(0)) this.#reply(asText(bytes));
    else this.#print(stream, bytes);
  }

  flush() {
    const { output, errors } = this.#waiting;
    if (errors) postMessage({ errors });
    if (output) postMessage(output);
    this.#waiting.output = this.#waiting.errors = "";
  }

  #reply(text) {
    if (!BUSY_REPLY.test(text)) this.#printedBytes = 0;
    this.#waiting.output += text;
    this.flush();
  }

  #print(stream, bytes) {
    const roomBytes = this.#allowedBytes - this.#printedBytes;
    this.#waiting[stream] += asText(bytes.subarray(0, roomBytes));
    this.#printedBytes += bytes.length;
    if (bytes.length > roomBytes) throw new Flooded();
  }
}
