/** The list of what is live at the selected instruction. */

import { closest, element, fill } from "../draw/dom.js";
import { VirtualList } from "../draw/virtual-list.js";
import { nextUse, reachingDefs } from "./flow.js";
import { liveGroups, totalSize } from "./live.js";
import { lineLink } from "./register-card.js";
import { Access } from "./types.js";

/** @import { Group, Value } from "./live.js" */
/** @import { Model } from "./model.js" */
/** @import { Store } from "./state.js" */

const ROW_HEIGHT = 20;
const COLUMNS = [
  ["Value", "Click one to select it"],
  ["Live", "Its 32-bit registers that are live here"],
  ["Def", "The line that wrote the value"],
  ["Uses", "How many instructions read it"],
  ["Next", "The line that reads it next; ↻ is in the loop's next turn"],
];

export class LiveList {
  /** @type {(Group | Value)[]} */
  #rows = [];
  /** @type {Group[]} */
  #groups = [];
  /** @type {Set<string>} */
  #folded = new Set();
  #heading = element("h2");

  /**
   * @param {Model} model
   * @param {Store} store
   */
  constructor(model, store) {
    this.model = model;
    this.store = store;
    this.hasOrigins = model.data.code.origins.length > 0;
    this.list = new VirtualList("Live values", ROW_HEIGHT, (index) => {
      const row = this.#rows[index];
      return "values" in row ? this.#renderGroup(row) : this.#renderValue(row);
    });
    const last = this.hasOrigins ? ["Source", "The source line of its def"] : ["Class", ""];
    const titles = [...COLUMNS, last].map(([text, title]) => element("span", { title }, text));
    this.element = element(
      "section",
      { className: "live", ariaLabel: "Live here" },
      this.#heading,
      element("div", "live-row live-titles", ...titles),
      this.list.element,
    );
    this.#refresh();
    store.watch(["at"], () => this.#refresh());
    store.watch(["register"], () => this.#repaint());
  }

  #refresh() {
    const { model } = this;
    const { at } = this.store.state;
    this.#groups = at === null ? [] : liveGroups(model, at);
    if (at === null) {
      fill(this.#heading, element("span", "muted", "Select an instruction to see what is live."));
    } else {
      const figures = model.data.pressure.map(({ label, file, needed, after }) => {
        const title = `This instruction needs ${needed[at]}, and ${after[at]} are live after it.`;
        return element("span", { className: file, title }, `${needed[at]} ${label}`);
      });
      fill(this.#heading, "Live here", element("span", "figures", ...figures));
    }
    this.#repaint();
  }

  #repaint() {
    this.#rows = this.#groups.flatMap((group) =>
      this.#folded.has(group.title) ? [group] : [group, ...group.values],
    );
    // Rendering replaces the button that has the focus, and the keyboard would lose its place.
    const focused = this.list.element.contains(document.activeElement);
    const label = document.activeElement?.ariaLabel;
    this.list.reset(this.#rows.length);
    if (!focused) return;
    const buttons = [...this.list.element.querySelectorAll("button")];
    const same = buttons.find((button) => label && button.ariaLabel === label);
    (same ?? this.list.element).focus({ preventScroll: true });
  }

  /** @param {Group} group */
  #renderGroup({ title, hint, values }) {
    const open = !this.#folded.has(title);
    const files = [...this.model.data.pressure, { file: "stack", label: "dwords" }];
    const totals = files.map(({ file, label }) => {
      const size = totalSize(values.filter((value) => value.file === file));
      return size > 0 && element("span", file, `${size} ${label}`);
    });
    const onclick = () => {
      if (!this.#folded.delete(title)) this.#folded.add(title);
      this.#repaint();
    };
    return element(
      "button",
      { className: "live-group", title: hint, ariaLabel: title, ariaExpanded: `${open}`, onclick },
      element("span", "disclosure", open ? "▾" : "▸"),
      title,
      element("span", "figures", ...totals),
    );
  }

  /** @param {Value} value */
  #renderValue({ registers, file, lanes, size, point }) {
    const { model, store } = this;
    const [register] = registers;
    const shape = model.shapeOf(register);
    const name = model.nameOf(registers);
    const at = point >> 1;
    const defs = reachingDefs(model, register, point, lanes);
    const def = defs.findLast((def) => 2 * def < point) ?? defs.at(-1);
    const next = nextUse(model, register, point, lanes);
    const uses = countUses(model, register, point);
    const width = shape.width * registers.length;
    const last = (this.hasOrigins ? def !== undefined && model.originOf(def) : shape.class) || "";

    const selected = model.resolve(store.state.register);
    return element(
      "div",
      {
        className: "live-row",
        ariaCurrent: registers.some((register) => selected.includes(register)) ? "true" : null,
        onclick: (event) => closest(event, ".link") || store.toggleRegister(name),
      },
      element("button", { className: `name ${file}`, title: shape.class, ariaLabel: name }, name),
      element("span", {}, `${size}`, size < width && element("span", "muted", `/${width}`)),
      element(
        "span",
        { title: defs.length > 1 ? `${defs.length} defs reach here` : "" },
        defs.length > 1 && element("span", "muted", "+"),
        def === undefined ? element("span", "muted", "entry") : lineLink(model, store, def),
      ),
      element("span", {}, `${uses}`),
      element(
        "span",
        {},
        next !== null && 2 * next < point && model.loopOf(at) >= 0 && "↻",
        next === null ? element("span", "muted", "none") : lineLink(model, store, next),
      ),
      element("span", { className: "muted", title: last }, last),
    );
  }
}

/**
 * The instructions that read a register. A physical one holds many values in turn, so there only
 * the unbroken stretch of its life around `point` counts.
 * @param {Model} model
 * @param {number} register
 * @param {number} point
 */
function countUses(model, register, point) {
  const { segments, accesses } = model.registers;
  let [low, high] = model.accessesOf(register);
  if (model.shapeOf(register).kind === "physical") {
    const [index, end] = model.segmentsOf(register, point, point + 1);
    if (index === end) return 0;
    const [start, stop] = [segments.start[index], segments.end[index]];
    [low, high] = model.accessesOf(register, (start + 1) >> 1, (stop + 1) >> 1);
  }
  const readers = accesses.instruction
    .slice(low, high)
    .filter((_, offset) => !(accesses.flags[low + offset] & Access.DEF));
  return new Set(readers).size;
}
