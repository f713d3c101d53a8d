/** The Accumulators tab: where each accumulator is over time, and what moving it costs. */

import { choice, element, fill, link, plural } from "../../draw/dom.js";
import { paintBands } from "../../draw/painter.js";
import { ink, Surface } from "../../draw/surface.js";
import { explainOnHover } from "../../draw/tooltip.js";
import { VirtualList } from "../../draw/virtual-list.js";
import { attachGestures, instructionAt, plot, timeScale } from "../axis.js";
import { FILE_LABELS } from "../register-card.js";
import { arrangeBanks, PaintedChain } from "./chain-painter.js";
import { FILES, hasChains, introduce, TRANSFERS, verdict } from "./chains.js";
import { whenLoaded } from "./loading.js";

/** @import { Context } from "../../draw/surface.js" */
/** @import { File } from "../types.js" */
/** @import { Chains } from "./chains.js" */
/** @import { FunctionPage, Page, View } from "./index.js" */

const ROW_HEIGHT = 28;

/** @type {View<FunctionPage>} */
export const accumulatorsView = {
  id: "accumulators",
  label: "Accumulators",
  applies: hasChains,
  create: (page) =>
    whenLoaded(page, "accumulators", "view", (data) => new Accumulators(page, data).parts),
};

class Accumulators {
  #detail = element("p", { className: "view-detail", role: "status" });

  /**
   * @param {Page} page
   * @param {Chains} data
   */
  constructor({ model, store }, data) {
    this.model = model;
    this.store = store;
    this.data = data;
    /** @param {PaintedChain} painted */
    const cost = ({ chain }) => 1000 * chain.spilled + chain.moved + chain.held_twice;
    const chains = data.chains.map((chain, index) => new PaintedChain(chain, index));
    this.chains = chains.toSorted((a, b) => cost(b) - cost(a));
    this.map = arrangeBanks(data.chains, 0);
    this.surface = new Surface("The accumulators over time", (context) => this.#paint(context));
    this.list = new VirtualList("Accumulators", ROW_HEIGHT, (row) => this.#label(row));
    this.list.onScroll = () => this.surface.invalidate();
    const picture = element("div", "lifetimes", plot(store, this.surface), this.list.element);
    this.parts = [
      element("p", "view-answer", data.headline),
      this.#toolbar(),
      picture,
      this.#detail,
    ];

    attachGestures(this.list.element, store, this.surface, {
      scrolls: true,
      onClick: (event) => this.#select(event),
    });
    explainOnHover(this.list.element, (event) => this.#explain(event));
    store.watch(["options"], () => this.#refresh());
    this.#refresh();
    this.list.reveal(Math.max(this.chains.indexOf(this.#selected ?? this.chains[0]), 0));
  }

  get #isMap() {
    return this.store.state.options.chains === "file" && this.map.banks.length > 0;
  }

  get #selected() {
    return this.chains.find(({ index }) => `${index + 1}` === this.store.state.options.chain);
  }

  #toolbar() {
    /** @type {[string, string][]} */
    const modes = [
      ["", "One row each, costliest first"],
      ["file", "On the register file"],
    ];
    const menu = choice("Arrangement", modes, this.#isMap ? "file" : "", (mode) =>
      this.store.setOption("chains", mode),
    );
    this.store.watch(["options"], () => {
      menu.value = this.#isMap ? "file" : "";
    });
    const keys = [
      ["vgpr", "in VGPRs"],
      ["agpr", "in AGPRs"],
      ["stack", "in scratch"],
      ["written text", "update"],
      ["written warning", "move"],
      ["written error", "spill or reload"],
      ["written accent", "partial overlap"],
    ].map(([shade, text]) => element("span", {}, element("i", `swatch ${shade}`), ` ${text}`));
    const legend = element("span", "legend chain-legend", ...keys);
    const hasMap = this.map.banks.length > 0;
    return element("div", "toolbar", hasMap && menu, element("span", "spacer"), legend);
  }

  #refresh() {
    this.list.reset(this.#isMap ? 0 : this.chains.length);
    this.surface.invalidate();
    const selected = this.#selected;
    if (!selected) {
      const unit = "Costs are dwords in each iteration of a loop: static counts, not GPU time.";
      return fill(this.#detail, element("span", "muted", `Choose an accumulator. ${unit}`));
    }
    const { chain, index } = selected;
    /**
     * @param {string} label
     * @param {number | undefined} at
     */
    const place = (label, at, view = "pressure") =>
      at !== undefined && link(label, () => this.store.jump(at, { view }));
    fill(
      this.#detail,
      introduce(chain, index),
      ...chain.costs.map((cost) => element("span", {}, cost)),
      place("Initial value", chain.initializers[0]),
      place("First update", chain.updates[0]),
      place("Read-out", chain.readers[0]),
      place("Layout", chain.updates[0], "layout"),
    );
  }

  /** @param {number} row */
  #label(row) {
    const painted = this.chains[row];
    const { text, tone } = verdict(painted.chain);
    const onclick = () => this.store.setOption("chain", `${painted.index + 1}`);
    const label = element(
      "button",
      { className: "chain-label", type: "button", onclick },
      element("code", {}, `${painted.index + 1}: ${painted.chain.home}`),
      element("span", `verdict ${tone}`, text),
    );
    const ariaCurrent = painted === this.#selected ? "true" : null;
    return element("div", { className: "row", ariaCurrent }, label);
  }

  /** @param {MouseEvent} event */
  #chainAt(event) {
    if (!this.#isMap) return this.chains[this.list.rowAt(event) ?? -1];
    const { y } = this.surface.locate(event);
    const bank = this.map.banks.findLast(({ top }) => top <= y);
    const row = Math.floor((y - (bank?.top ?? 0)) / this.map.rowHeight);
    const point = 2 * instructionAt(this.store, this.surface, event) + 1;
    return this.chains.find(({ chain }) =>
      chain.stays.some(
        (stay) =>
          stay.file === bank?.file &&
          row >= stay.row &&
          row < stay.row + stay.rows &&
          point >= stay.start &&
          point < stay.end,
      ),
    );
  }

  /** @param {MouseEvent} event */
  #select(event) {
    const painted = this.#chainAt(event);
    this.store.select(instructionAt(this.store, this.surface, event));
    this.store.setOption("chain", painted ? `${painted.index + 1}` : "");
  }

  /** @param {MouseEvent} event */
  #explain(event) {
    const painted = this.#chainAt(event);
    if (!painted) return null;
    const at = instructionAt(this.store, this.surface, event);
    const places = ["VGPRs", "AGPRs", "scratch"];
    const shares = painted
      .sharesAt(2 * at + 1)
      .flatMap((dwords, file) =>
        dwords > 0 ? `${plural(dwords, "dword")} in ${places[file]}` : [],
      );
    const transfer = painted.chain.transfers.find(([place]) => place === at);
    return [
      introduce(painted.chain, painted.index),
      `Line ${this.model.lineOf(at)}: ${shares.join(", ") || "not live"}.`,
      transfer && `Here it ${TRANSFERS[transfer[1]].words}.`,
      ...painted.chain.costs,
    ];
  }

  /** @param {Context} context */
  #paint(context) {
    const { surface, list } = this;
    const x = timeScale(this.store, surface);
    const selected = this.#selected;
    paintBands(context, this.model.data.chart.bands, x, surface.height);
    if (this.#isMap) return this.#paintMap(context, selected);
    for (let row = list.first; row < list.last; row++) {
      ink(context, this.chains[row] === selected ? "selection" : "border");
      const height = this.chains[row] === selected ? ROW_HEIGHT : 1;
      context.fillRect(0, list.offsetOf(row + 1) - height, surface.width, height);
      this.chains[row].paintLane(context, x, list.offsetOf(row), ROW_HEIGHT);
    }
  }

  /**
   * @param {Context} context
   * @param {PaintedChain | undefined} selected
   */
  #paintMap(context, selected) {
    const { surface } = this;
    this.map = arrangeBanks(this.data.chains, surface.height);
    for (const { file, rows, top } of this.map.banks) {
      ink(context, "border");
      context.strokeRect(
        -1,
        top - 0.5,
        surface.width + 2,
        Math.round(rows * this.map.rowHeight) + 1,
      );
      ink(context, file);
      const name = FILE_LABELS[/** @type {File} */ (file)];
      const title =
        file === FILES[2] ? `${plural(rows, "dword")} of scratch` : `${name}s 0 to ${rows - 1}`;
      context.fillText(`${title}, from the top`, 4, top - 7);
    }
    for (const painted of this.chains) {
      // Neighbours differ in shade, so that the eye can follow one.
      const usual = 0.4 + 0.2 * (painted.index % 3);
      const opacity = selected ? (painted === selected ? 1 : 0.18) : usual;
      painted.paintStays(context, timeScale(this.store, surface), this.map, opacity);
    }
  }
}
