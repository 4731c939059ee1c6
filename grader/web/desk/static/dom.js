// Building the page. Strings only ever become text nodes, so no one's words can become markup.

export const byId = (id) => document.getElementById(id);

/** An element. `on…` properties are listeners, and children that are empty are left out. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else if (value === true) made.setAttribute(name, "");
    else if (value !== false && value != null) made.setAttribute(name, value);
  }
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
}

export function button(text, onclick, { key, ...properties } = {}) {
  const hint = key && [element("kbd", {}, key), " "];
  return element("button", { type: "button", onclick, ...properties }, hint, text);
}

export const remark = (text) => element("p", { class: "remark" }, text);

export const labelled = (text, control) => element("label", {}, text, control);

export function checkbox(text, checked) {
  const input = element("input", { type: "checkbox", checked });
  return { input, label: element("label", {}, input, text) };
}

export function table(titles, rows) {
  const head = element("tr", {}, titles.map((title) => element("th", { scope: "col" }, title)));
  return element("table", {}, element("thead", {}, head), element("tbody", {}, rows));
}

export const cells = (...contents) => contents.map((content) => element("td", {}, content));

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
