
// The dialog that shows one student's files and failures.
async function readDetails(index) {
  const batchStudents = Number(document.querySelector("table").dataset.batchStudents);
  let text = document.querySelectorAll(".batch")[Math.floor(index / batchStudents)].textContent;
  const isCompressed = !text.startsWith("[");
  if (isCompressed) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    text = await new Response(stream).text();
  }
  return JSON.parse(text)[index % batchStudents];
}

async function inspect(row) {
  const details = await readDetails(Number(row.dataset.index));
  const link = element("a", "The student's report");
  link.href = row.querySelector("a").getAttribute("href");
  const body = document.getElementById("inspect-body");
  body.replaceChildren(link);
  for (const [title, items] of details.sections) {
    body.append(element("h3", title), ...items.map((item) => element("pre", item)));
  }
  for (const [name, text] of details.files) {
    const pre = element("pre", "", "source");
    highlight(pre, text, details.commentStart);
    body.append(element("h3", name), text ? pre : element("p", "It is empty, or not text.", "remark"));
  }
  document.getElementById("inspect-title").textContent = row.cells[0].textContent;
  document.getElementById("inspect").showModal();
  body.scrollTop = 0;
}
