// Files on their way to and from the student's own computer.

const LARGEST_BYTES = 1_000_000;

export function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name.split("/").at(-1);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function decoded(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

// The text of a chosen file, however an editor saved it. The error says why there is none.
export async function textOf(file) {
  if (file.size > LARGEST_BYTES) throw new Error("it is over 1 MB");
  if (/\.ipynb$/i.test(file.name)) throw new Error("it is a notebook, so export it as a .py first");
  const text = decoded(new Uint8Array(await file.arrayBuffer()));
  if (text.includes("\0")) throw new Error("it is not plain text");
  return text.replace(/\r\n?/g, "\n");
}
