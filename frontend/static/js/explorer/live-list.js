/** The list of what is live at the selected instruction. */

import { closest, element, fill, plural } from "../draw/dom.js";
import { opcodeOf } from "../draw/highlight.js";
import { VirtualList } from "../draw/virtual-list.js";
import { nextUse, reachingDefs, readers } from "./flow.js";
import { liveGroups, totalSize } from "./live.js";
import { lineLink } from "./register-card.js";

/** @import { Group, Value } from "./live.js" */
/** @import { Model } from "./model.js" */
/** @import { Store } from "./state.js" */

/** @typedef {{title: string, hidden: Value[]}} Rest The row that stands for a group's tail. */

const ROW_HEIGHT = 20;
const FEWEST_SHOWN = 3;
const COLUMNS = [
  ["Value", "Click one to select it"],
  ["Live", "Its 32-bit registers that are live here"],
  ["Def", "The line that wrote the value; + means that other writes reach here too"],
  ["Uses", "How many instructions read it"],
  ["Next", "The line that reads it next; ↻ is in the loop's next turn"],
];

export class LiveList {
  /** @type {(Group | Value | Rest)[]} */
  #rows = [];
  /** @type {Group[]} */
  #groups = [];
  /** @type {Set<string>} */
  #folded = new Set();
  /** @type {Set<string>} The groups that are listed in full. */
  #expanded = new Set();
  #heading = element("h2");

  /**
   * @param {Model} model
   * @param {Store} store
   */
  constructor(model, store) {
    this.model = model;
    this.store = store;
    this.list = new VirtualList("Live values", ROW_HEIGHT, (index) => {
      const row = this.#rows[index];
      if ("hidden" in row) return this.#renderRest(row);
      return "values" in row ? this.#renderGroup(row) : this.#renderValue(row);
    });
    const last =
      model.data.code.origins.length > 0
        ? ["Source", "The source line of its def"]
        : ["Written by", "The opcode of its def"];
    const titles = [...COLUMNS, last].map(([text, title]) => element("span", { title }, text));
    this.element = element(
      "section",
      { className: "live", ariaLabel: "Live here" },
      this.#heading,
      element("div", "live-row live-titles", ...titles),
      this.list.element,
    );
    this.#refresh();
    new ResizeObserver(() => this.#repaint()).observe(this.list.element);
    store.watch(["at"], () => this.#refresh());
    store.watch(["register"], () => this.#repaint());
  }

  #refresh() {
    const { model } = this;
    const { at } = this.store.state;
    this.#groups = at === null ? [] : liveGroups(model, at);
    const values = this.#groups.flatMap((group) => group.values);
    const hasLongNames = values.some(({ registers }) => model.nameOf(registers).length > 8);
    this.element.classList.toggle("long-names", hasLongNames);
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
    const share = this.#share();
    this.#rows = this.#groups.flatMap((group) => {
      const { title, values } = group;
      if (this.#folded.has(title)) return [group];
      if (this.#expanded.has(title) || values.length <= share + 1) return [group, ...values];
      return [group, ...values.slice(0, share), { title, hidden: values.slice(share) }];
    });
    // Rendering replaces the button that has the focus, and the keyboard would lose its place.
    const focused = this.list.element.contains(document.activeElement);
    const label = document.activeElement?.ariaLabel;
    this.list.reset(this.#rows.length);
    if (!focused) return;
    const buttons = [...this.list.element.querySelectorAll("button")];
    const same = buttons.find((button) => label && button.ariaLabel === label);
    (same ?? this.list.element).focus({ preventScroll: true });
  }

  /** How many values each group can list with all the groups, and so their totals, still in view. */
  #share() {
    const open = this.#groups.filter(({ title }) => !this.#folded.has(title));
    const room = Math.floor(this.list.height / ROW_HEIGHT) - this.#groups.length;
    /** @param {number} share */
    const rows = (share) =>
      open.reduce((sum, { values }) => sum + Math.min(values.length, share + 1), 0);
    let share = Math.max(room, FEWEST_SHOWN);
    while (share > FEWEST_SHOWN && rows(share) > room) share--;
    return share;
  }

  /** @param {Rest} rest */
  #renderRest({ title, hidden }) {
    const onclick = () => {
      this.#expanded.add(title);
      this.#repaint();
    };
    const size = plural(totalSize(hidden), hidden[0].file === "stack" ? "dword" : "register");
    const text = `Show ${hidden.length} more (${size})`;
    return element("button", { className: "link live-rest", onclick }, text);
  }

  /** @param {Group} group */
  #renderGroup({ title, hint, values }) {
    const open = !this.#folded.has(title);
    const files = [...this.model.data.pressure, { file: "stack", label: "dword" }];
    const totals = files.map(({ file, label }) => {
      const size = totalSize(values.filter((value) => value.file === file));
      const amount = file === "stack" ? plural(size, label) : `${size} ${label}`;
      return size > 0 && element("span", file, amount);
    });
    const onclick = () => {
      if (!this.#folded.delete(title)) this.#folded.add(title);
      this.#expanded.delete(title);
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
    /** @param {(register: number) => number | number[] | null} find */
    const gather = (find) =>
      [...new Set(registers.flatMap((each) => find(each) ?? []))].sort((a, b) => a - b);
    const defs = gather((each) => reachingDefs(model, each, point, lanes));
    const def = defs.findLast((def) => 2 * def < point) ?? defs.at(-1);
    const nexts = gather((each) => nextUse(model, each, point, lanes));
    const next = nexts.find((next) => 2 * next >= point) ?? nexts.at(0) ?? null;
    const uses = gather((each) => readers(model, each, point)).length;
    const width = shape.width * registers.length;
    const hasOrigins = model.data.code.origins.length > 0;
    /** @param {number} def */
    const describe = (def) =>
      hasOrigins ? model.ownOriginOf(def) : opcodeOf(model.data.code.text[def]);
    const last = (def !== undefined && describe(def)) || "";
    const wraps = next !== null && 2 * next < point && model.loopOf(at) >= 0;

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
        { title: wraps ? "In the loop's next turn" : "" },
        wraps && "↻",
        next === null ? element("span", "muted", "none") : lineLink(model, store, next),
      ),
      element("span", { className: hasOrigins ? "muted tail" : "muted", title: last }, last),
    );
  }
}
