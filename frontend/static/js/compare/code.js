/** The code of both versions, side by side or unified, with remarks under their lines. */

import { closest, element, link, plural } from "../draw/dom.js";
import { lowerBound } from "../draw/numbers.js";
import { VirtualList } from "../draw/virtual-list.js";
import { listEntries } from "./folding.js";
import { SIDE_NAMES, SIDES } from "./types.js";

/** @import { Store } from "../explorer/state.js" */
/** @import { Timeline } from "../explorer/timeline.js" */
/** @import { Diff } from "./diff.js" */
/** @import { Entry } from "./folding.js" */

const ROW_HEIGHT = 18;
const SIGNS = { same: "", reassigned: "·", changed: "~", removed: "−", added: "+" };

export class Code {
  /** @type {Entry[]} */
  #entries = [];
  /** @type {number[]} Each entry's row. */
  #rows = [];
  /** @type {Set<number>} */
  #opened = new Set();
  #titles = element("div", "diff-row diff-titles");

  /**
   * @param {Diff} diff
   * @param {Store} store
   * @param {Store[]} stores one for each version
   * @param {Timeline} timeline
   */
  constructor(diff, store, stores, timeline) {
    this.diff = diff;
    this.store = store;
    this.stores = stores;
    this.list = new VirtualList("Code", ROW_HEIGHT, (index) => this.#render(index));
    this.element = element("div", "diff", this.#titles, this.list.element, this.#sideScroller());

    this.list.element.addEventListener("click", (event) => this.#click(event));
    // A selection of text keeps to the version that it starts in.
    this.list.element.addEventListener("pointerdown", (event) => {
      this.element.dataset.selecting = closest(event, "[data-side]")?.dataset.side;
    });
    this.list.onScroll = () => {
      const { first, last } = this.list;
      timeline.showInView([this.#rows[first] ?? 0, this.#rows[last] ?? diff.length]);
    };
    store.watch(["view"], () => timeline.showInView(null));
    store.watch(["options"], () => this.#refresh(true));
    store.watch(["at"], () => this.#revealSelection());
    store.watch(["at", "range", "register"], () =>
      this.list.forEachRow((node, index) => this.#mark(node, index)),
    );
    this.#refresh(true);
  }

  /** @param {boolean} toSelection */
  #refresh(toSelection) {
    const { options } = this.store.state;
    const style = {
      unified: options.layout === "unified",
      folds: options.fold !== "none",
      withReassigned: options.reassigned !== "fold",
    };
    this.#entries = listEntries(this.diff, style, this.#opened);
    this.#rows = this.#entries.map((entry) => entry.row);
    this.element.classList.toggle("unified", style.unified);
    const { label } = this.diff.data.chart.panels[0].curves[0];
    this.#titles.replaceChildren(
      ...SIDES.map((side) =>
        element(
          "div",
          "diff-cell",
          element("span", "line", "Line"),
          element("span", "figure", label.split(" ")[0]),
          element("span", "sign", style.unified && [SIGNS.removed, SIGNS.added][side]),
          element("b", {}, SIDE_NAMES[side]),
          element("span", "file", this.diff.data.files[side]),
        ),
      ),
    );
    this.list.reset(this.#entries.length);
    if (toSelection) this.#revealSelection();
  }

  #revealSelection() {
    const { at } = this.store.state;
    if (at === null) return;
    const entry = this.#entries[lowerBound(this.#rows, at + 1) - 1];
    if ("fold" in entry) this.#open(entry.row);
    this.list.reveal(lowerBound(this.#rows, at));
  }

  /** @param {number} row the first of a fold */
  #open(row) {
    this.#opened.add(row);
    this.#refresh(false);
  }

  /** @param {number} index */
  #render(index) {
    const entry = this.#entries[index];
    const node = element("div", "diff-row");
    if ("fold" in entry) {
      const [start, end] = entry.fold;
      const place = this.diff.models[1].placeOf(end - 1);
      node.classList.add("fold");
      node.append(
        link(`Show ${plural(end - start, "line")}`, () => this.#open(start)),
        element("span", {}, `up to ${place}`),
      );
    } else if ("remark" in entry) {
      const { pass, kind, message } = entry.remark;
      node.classList.add("remark", kind);
      node.append(element("b", {}, `↳ ${pass}`), element("span", { title: message }, message));
    } else {
      node.append(...entry.sides.map((side) => this.#renderCell(side, entry.row)));
    }
    this.#mark(node, index);
    return node;
  }

  /**
   * @param {number} side
   * @param {number} row
   */
  #renderCell(side, row) {
    const { diff } = this;
    if (!diff.has(side, row)) return element("div", "diff-cell absent");
    const { code } = diff.models[side].data;
    const change = diff.data.rows.change[row];
    const other = diff.otherEnd.get(row);
    const isUnified = this.store.state.options.layout === "unified";
    const sign = SIGNS[isUnified && change === "changed" ? (side ? "added" : "removed") : change];
    const pressure = diff.data.chart.panels[0].curves[1 - side].values[row];
    const cell = element(
      "div",
      `diff-cell ${change}`,
      element("span", "line", `${code.line[row]}`),
      element("span", "figure", diff.labels.has(row) ? "" : `${pressure}`),
      element("span", "sign", other === undefined ? sign : this.#moveLink(side, row, other)),
      diff.render(side, row, this.store.state.options.text !== "full"),
    );
    cell.dataset.side = `${side}`;
    cell.classList.toggle("moved", other !== undefined);
    cell.classList.toggle("bundled", diff.models[side].bundled.has(row));
    return cell;
  }

  /**
   * @param {number} side
   * @param {number} row
   * @param {number} other
   */
  #moveLink(side, row, other) {
    const line = this.diff.models[1 - side].lineOf(other);
    const title = `Moved ${side === 0 ? "to" : "from"} line ${line}`;
    const button = link(other > row ? "↓" : "↑", () => this.store.jump(other), title);
    button.ariaLabel = title;
    return button;
  }

  /**
   * @param {HTMLElement} node
   * @param {number} index
   */
  #mark(node, index) {
    const { at, range } = this.store.state;
    const row = this.#rows[index];
    node.ariaCurrent = row === at ? "true" : null;
    node.classList.toggle("in-range", !!range && row >= range[0] && row < range[1]);
    for (const side of SIDES) {
      const model = this.diff.models[side];
      const selected = model.resolve(this.stores[side].state.register);
      for (const token of node.querySelectorAll(`[data-side="${side}"] [data-register]`)) {
        const covered = model.resolve(token.getAttribute("data-register"));
        token.classList.toggle(
          "picked",
          covered.some((register) => selected.includes(register)),
        );
      }
    }
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const entry = this.#entries[this.list.rowAt(event) ?? -1];
    if (!entry || closest(event, "button") || !getSelection()?.isCollapsed) return;
    if ("fold" in entry) return this.#open(entry.row);
    const register = closest(event, "[data-register]")?.dataset.register;
    const side = Number(closest(event, "[data-side]")?.dataset.side);
    if (register) this.stores[side].toggleRegister(register);
    this.store.select(entry.row);
  }

  /** One scroll bar moves the text of both versions, and leaves their gutters in place. */
  #sideScroller() {
    const extent = element("div", "mono");
    const bar = element("div", "diff-scroller", extent);
    const lengths = this.diff.versions.flatMap(({ code }) => code.text.map((text) => text.length));
    extent.style.width = `calc(50% + 100px + ${lengths.reduce((a, b) => Math.max(a, b), 0)}ch)`;
    bar.onscroll = () => this.element.style.setProperty("--shift", `${-bar.scrollLeft}px`);
    /** @param {WheelEvent} event */
    const follow = ({ shiftKey, deltaX, deltaY }) =>
      bar.scrollBy(deltaX || (shiftKey ? deltaY : 0), 0);
    this.list.element.addEventListener("wheel", follow, { passive: true });
    return bar;
  }
}
