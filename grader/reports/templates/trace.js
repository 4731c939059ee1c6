"use strict";
/* Steps through the table that trace_html.py writes. As an element, it also wakes in a live page. */
{
  const WAITING_CALLS_SHOWN = 6;
  const PRINTED_LINES_SHOWN = 8;
  const BUTTONS = { first: "First", back: "◂ Back", next: "Next ▸", last: "Last" };
  const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "next", End: "last" };

  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  const valuesIn = (row, part) =>
    [...row.querySelectorAll(`.${part} var`)].map((name) => [name.textContent, name.nextElementSibling.textContent]);

  /* The calls under way after the last of these rows, outermost first, and all that was printed. */
  const replay = (rows) => {
    const calls = [];
    let printed = "";
    for (const row of rows) {
      printed += row.querySelector("samp")?.textContent ?? "";
      if (row.className === "gap" && printed) printed += "…\n";
      if (!row.dataset.at) continue;
      const depth = Number(row.style.getPropertyValue("--depth"));
      for (const deeper of calls.keys()) if (deeper > depth) delete calls[deeper];
      if (row.className === "call" || !calls[depth]) {
        const title = row.className === "call" ? row.querySelector(".said").textContent : "";
        calls[depth] = { title, values: new Map() };
      }
      if (row.querySelector(".held")) calls[depth].values = new Map(valuesIn(row, "held"));
      for (const [name, value] of valuesIn(row, "changed")) calls[depth].values.set(name, value);
    }
    return { calls: calls.filter(Boolean), printed };
  };

  const stretchOf = (source) => {
    const { file, line, number, title } = source.dataset;
    const lines = source.textContent.split("\n").map((text, offset) => {
      const element = make("div", {}, make("span", {}, text));
      Object.assign(element.dataset, { at: `${file}:${+line + offset}`, number: +number + offset });
      return element;
    });
    const heading = title ? [make("p", { className: "place" }, title)] : [];
    return make("div", { className: "stretch" }, ...heading, ...lines);
  };

  const section = (label, parts) => (parts.length ? [make("p", { className: "label" }, label), ...parts] : []);

  class ArchieTrace extends HTMLElement {
    connectedCallback() {
      if (this.rows) return;
      const table = this.querySelector("table");
      this.rows = [...table.tBodies[0].rows];
      this.buttons = Object.entries(BUTTONS).map(([value, label]) =>
        make("button", { type: "button", value, onclick: () => this.move(value) }, label),
      );
      this.slider = make("input", { type: "range", min: 1, max: this.rows.length });
      this.slider.setAttribute("aria-label", "Step");
      this.slider.oninput = () => this.show(this.slider.value - 1);
      this.now = make("div", { className: "now" });
      this.now.setAttribute("aria-live", "polite");
      const stretches = [...this.querySelectorAll("pre[hidden]")].map(stretchOf);
      this.listing = make("div", { className: "listing", tabIndex: 0 }, ...stretches);
      this.listing.setAttribute("role", "group");
      this.listing.setAttribute("aria-label", "Your code");
      this.state = make("div", { className: "state" });
      const controls = make("div", { className: "controls" }, ...this.buttons, this.slider);
      const stepper = make("div", { className: "stepper" }, controls, this.now, this.listing, this.state);
      stepper.onkeydown = (event) => this.press(event);
      this.append(stepper, make("details", {}, make("summary", {}, "All the steps, as a table"), table));
      this.show(0);
    }

    press(event) {
      if (!KEYS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.move(KEYS[event.key]);
    }

    move(way) {
      const last = this.rows.length - 1;
      const wanted = { first: 0, back: this.index - 1, next: this.index + 1, last }[way];
      this.show(Math.max(0, Math.min(wanted, last)));
    }

    show(index) {
      this.index = index;
      this.slider.value = index + 1;
      for (const button of this.buttons) {
        const goesBack = ["first", "back"].includes(button.value);
        button.setAttribute("aria-disabled", index === (goesBack ? 0 : this.rows.length - 1));
      }
      const row = this.rows[index];
      const soFar = this.rows.slice(0, index + 1);
      this.tell(row);
      this.point(soFar.filter((each) => each.dataset.at).pop()?.dataset.at);
      this.showState(replay(soFar), new Map(valuesIn(row, "changed")));
    }

    tell(row) {
      const number = row.dataset.at && row.cells[0].textContent;
      const place = number ? ` · ${row.className === "line" ? "" : `${row.className}, `}line ${number}` : "";
      const heading = make("b", {}, `Step ${this.index + 1} of ${this.rows.length}${place}`);
      const code = row.className === "line" ? [make("p", {}, row.cells[1].textContent)] : [];
      const events = [...row.querySelectorAll("p:not(.held)")].map((event) => event.cloneNode(true));
      this.now.className = `now ${row.className}`;
      this.now.replaceChildren(heading, ...code, ...events);
    }

    point(at) {
      for (const line of this.listing.querySelectorAll("[data-at]")) {
        line.removeAttribute("aria-current");
        if (line.dataset.at !== at) continue;
        line.setAttribute("aria-current", "step");
        const below = line.offsetTop - this.listing.scrollTop;
        if (below < 0 || below + line.offsetHeight > this.listing.clientHeight) {
          this.listing.scrollTop = line.offsetTop - this.listing.clientHeight / 2;
        }
      }
    }

    showState({ calls, printed }, changed) {
      const variables = [...(calls[calls.length - 1]?.values ?? [])].map(([name, value]) =>
        make("p", {}, make("var", {}, name), " = ", make(changed.has(name) ? "mark" : "code", {}, value)),
      );
      const titles = calls.map((call) => call.title).filter(Boolean).reverse();
      if (titles.length > WAITING_CALLS_SHOWN) titles.splice(WAITING_CALLS_SHOWN, Infinity, "…");
      const lastPrinted = printed.trimEnd().split("\n").slice(-PRINTED_LINES_SHOWN).join("\n");
      this.state.replaceChildren(
        ...section("Variables", variables),
        ...section("Calls under way", titles.map((title) => make("p", {}, title))),
        ...section("Printed so far", printed ? [make("pre", {}, lastPrinted)] : []),
      );
    }
  }
  customElements.define("archie-trace", ArchieTrace);
}
