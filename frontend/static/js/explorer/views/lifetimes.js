/** The Lifetimes tab: a row for each register, under the timeline and on its axis. */

import { choice, closest, element, plural } from "../../draw/dom.js";
import { paintBands } from "../../draw/painter.js";
import { ink, Surface } from "../../draw/surface.js";
import { explainOnHover } from "../../draw/tooltip.js";
import { VirtualList } from "../../draw/virtual-list.js";
import { attachGestures, plot, timeScale } from "../axis.js";
import { paintLifetime } from "../lifetime-painter.js";
import { markLegend } from "../marks.js";
import { describeRegisterAt, FILE_LABELS, instructionNear } from "../register-card.js";
import { chooseRows, laneCount, ORDERS, SCOPES, sortRegisters } from "./lifetime-rows.js";

/** @import { Context } from "../../draw/surface.js" */
/** @import { Page, View } from "./index.js" */
/** @import { Row } from "./lifetime-rows.js" */

const ROW_HEIGHT = 18;

/** @type {View} */
export const lifetimesView = {
  id: "lifetimes",
  label: "Lifetimes",
  create: (page) => new Lifetimes(page).element,
};

export class Lifetimes {
  /** @type {Row[]} */
  #rows = [];
  /** @type {Map<string, number[]>} */
  #sorted = new Map();
  /** @type {Map<number, boolean>} Whether each register overlaps the selected one. */
  #overlaps = new Map();
  /** @type {number[]} */
  #selected = [];
  #count = element("span", "muted");

  /** @param {Pick<Page, "model" | "store">} page */
  constructor({ model, store }) {
    this.model = model;
    this.store = store;
    this.list = new VirtualList("Registers", ROW_HEIGHT, (index) => this.#render(index));
    this.surface = new Surface("Each register's lifetime", (context) => this.#paint(context));
    this.list.onScroll = () => this.surface.invalidate();
    this.element = element(
      "div",
      "view lifetimes-view",
      this.#toolbar(),
      element("div", "lifetimes", plot(store, this.surface), this.list.element),
    );
    this.#listen();
    store.watch(["options"], () => this.#refresh());
    store.watch(["at", "range"], () => store.state.options.scope === "here" && this.#refresh());
    store.watch(["register"], () => this.#followSelection());
    this.#refresh();
    this.#followSelection();
  }

  #refresh() {
    const { model, store } = this;
    const order = store.state.options.sort ?? "";
    const sorted = this.#sorted.get(order) ?? sortRegisters(model, order);
    this.#sorted.set(order, sorted);
    this.#rows = chooseRows(model, sorted, store.state);
    const shown = this.#rows.filter((row) => row.lane === null).length;
    const all = plural(sorted.length, "register");
    this.#count.textContent = shown === sorted.length ? all : `${shown} of ${all}`;
    this.list.reset(this.#rows.length);
  }

  #followSelection() {
    const { register, options } = this.store.state;
    this.#selected = this.model.resolve(register);
    this.#overlaps.clear();
    if (options.scope === "overlap") this.#refresh();
    else this.list.reset();
    const row = this.#rows.findIndex((row) => this.#selected.includes(row.register));
    if (row >= 0) this.list.reveal(row);
  }

  #toolbar() {
    const { model, store } = this;
    const files = [...new Set(model.registers.shapes.map((shape) => shape.file))];
    const filter = element("input", {
      type: "search",
      placeholder: "Name or class",
      ariaLabel: "Filter registers",
      oninput: () => store.setOption("filter", filter.value),
    });
    /**
     * @param {string} option
     * @param {string} label
     * @param {string[][]} entries
     */
    const menu = (option, label, entries) =>
      choice(label, /** @type {[string, string][]} */ (entries), "", (value) =>
        store.setOption(option, value),
      );
    const orders = Object.entries(ORDERS).map(([key, { label }]) => [key, `Sort: ${label}`]);
    const controls = {
      filter,
      file: menu("file", "Register file", [
        ["", "All files"],
        ...files.map((file) => [file, FILE_LABELS[file]]),
      ]),
      scope: menu("scope", "Which registers", SCOPES),
      sort: menu("sort", "Sort by", orders),
    };
    const show = () => {
      for (const [option, control] of Object.entries(controls)) {
        control.value = store.state.options[option] ?? "";
      }
    };
    show();
    store.watch(["options"], show);
    const spacer = element("span", "spacer");
    return element("div", "toolbar", ...Object.values(controls), this.#count, spacer, markLegend());
  }

  #listen() {
    const { model, store, list, surface } = this;
    /** @param {MouseEvent} event */
    const rowAt = (event) => this.#rows[list.rowAt(event) ?? -1];
    attachGestures(list.element, store, surface, {
      scrolls: true,
      onClick(event) {
        const row = rowAt(event);
        if (!row) return;
        const at = instructionNear(model, store, surface, row.register, event);
        store.select(at, { register: model.registers.name[row.register] });
      },
    });
    explainOnHover(list.element, (event) => {
      const row = rowAt(event);
      if (!row || surface.locate(event).x < 0) return null;
      const at = instructionNear(model, store, surface, row.register, event);
      return describeRegisterAt(model, row.register, at);
    });
    list.element.addEventListener("click", (event) => {
      const row = rowAt(event);
      if (!row || !closest(event, ".lifetime-label")) return;
      const name = model.registers.name[row.register];
      if (closest(event, ".disclosure")) this.#toggleLanes(name);
      else store.toggleRegister(name);
    });
    list.element.addEventListener("keydown", (event) => this.#press(event));
  }

  /**
   * While the list has the focus, the up and down arrows go through its registers.
   * @param {KeyboardEvent} event
   */
  #press(event) {
    const { store } = this;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const whole = this.#rows.filter((row) => row.lane === null);
      const current = whole.findIndex((row) => this.#selected.includes(row.register));
      const next = whole[current < 0 ? 0 : current + step];
      if (next) store.set({ register: this.model.registers.name[next.register] });
    } else if (event.key === "Enter" && store.state.register !== null) {
      this.#toggleLanes(store.state.register);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {string} name */
  #toggleLanes(name) {
    const opened = new Set(this.store.state.options.open?.split(" "));
    if (!opened.delete(name)) opened.add(name);
    this.store.setOption("open", [...opened].join(" ").trim());
  }

  /** @param {number} index */
  #render(index) {
    const { register, lane } = this.#rows[index];
    const shape = this.model.shapeOf(register);
    const name = this.model.registers.name[register];
    const label = element("span", "lifetime-label");
    if (lane !== null) {
      const text = shape.kind === "stack" ? `+${4 * lane}` : `sub${lane}`;
      label.append(element("span", "disclosure"), element("code", "lane", text));
    } else {
      const open = this.#rows[index + 1]?.lane === 0;
      const disclosure = element(
        "button",
        {
          className: "disclosure",
          ariaLabel: `Lanes of ${name}`,
          ariaExpanded: `${open}`,
          tabIndex: -1,
        },
        open ? "▾" : "▸",
      );
      label.append(
        laneCount(this.model, register) > 1 ? disclosure : element("span", "disclosure"),
        element("code", shape.file, name),
        element("span", { className: "class", title: shape.class }, shape.class),
      );
    }
    const ariaCurrent = this.#selected.includes(register) ? "true" : null;
    return element("div", { className: "row", ariaCurrent }, label);
  }

  /** @param {Context} context */
  #paint(context) {
    const { model, list, surface } = this;
    const x = timeScale(this.store, surface);
    paintBands(context, model.data.chart.bands, x, surface.height);
    for (let index = list.first; index < list.last; index++) {
      const row = this.#rows[index];
      const top = list.offsetOf(index);
      if (this.#selected.includes(row.register)) {
        ink(context, "selection");
        context.fillRect(0, top, surface.width, ROW_HEIGHT);
      }
      const strength = this.#standsOut(row.register) ? 1 : 0.25;
      paintLifetime(context, model, row, x, top + ROW_HEIGHT / 2, strength);
    }
  }

  /** @param {number} register */
  #standsOut(register) {
    if (this.#selected.length === 0) return true;
    const overlaps =
      this.#overlaps.get(register) ??
      this.#selected.some((other) => other === register || this.model.interfere(other, register));
    this.#overlaps.set(register, overlaps);
    return overlaps;
  }
}
