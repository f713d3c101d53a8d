/** The pressure chart, with its legend and an overview of the whole function above it. */

import { element, fill } from "../draw/dom.js";
import { highlight } from "../draw/highlight.js";
import { lowerBound, Scale } from "../draw/numbers.js";
import { arrange, largest, paintBands, paintChart, paintCurve } from "../draw/painter.js";
import { Surface } from "../draw/surface.js";
import { explainOnHover } from "../draw/tooltip.js";
import { attachGestures, cover, instructionAt, plot, timeScale } from "./axis.js";

/** @import { Span } from "../draw/numbers.js" */
/** @import { Chart, Track } from "../draw/painter.js" */
/** @import { Model } from "./model.js" */
/** @import { Store } from "./state.js" */

export class Timeline {
  #brush = element("div", { className: "plot-brush", hidden: true });
  #legend = element("div", "timeline-legend");
  /** @type {Span | null} */
  #inView = null;
  /** @type {Track} */
  #found = { label: "", tone: "accent", at: [] };

  /**
   * @param {Model} model
   * @param {Store} store
   * @param {Chart} chart
   */
  constructor(model, store, chart = model.data.chart) {
    this.model = model;
    this.store = store;
    this.chart = { ...chart, tracks: [...chart.tracks, this.#found] };
    this.surface = new Surface("Register pressure at each instruction", (context, _, height) =>
      paintChart(context, this.chart, timeScale(store, this.surface), height),
    );
    const picture = plot(store, this.surface);
    picture.append(this.#brush);
    this.element = element(
      "section",
      { className: "timeline", ariaLabel: "Pressure timeline" },
      this.#zoomButtons(),
      this.#overview(),
      this.#legend,
      picture,
    );
    this.element.style.setProperty("--tracks", `${this.chart.tracks.length}`);

    attachGestures(picture, store, this.surface, {
      scrolls: false,
      onClick: (event) => store.select(this.#tallestAt(event)),
    });
    picture.addEventListener("dblclick", () => store.set({ zoom: null }));
    explainOnHover(picture, (event) => this.#describe(this.#tallestAt(event)));
    store.watch(["at"], () => this.#fillLegend());
    store.watch(["zoom"], () => this.showInView(this.#inView));
    new ResizeObserver(() => this.#fillLegend()).observe(this.#legend);
  }

  /**
   * Marks the instructions that the listing shows.
   * @param {Span | null} span
   */
  showInView(span) {
    this.#inView = span;
    const isEverything = span?.[0] === 0 && span[1] === this.chart.length;
    cover(this.#brush, isEverything ? null : span, this.store.visible);
  }

  /**
   * Fills the last track, with the matches of a search or the accesses to a register.
   * @param {string} label
   * @param {number[]} instructions
   */
  showFound(label, instructions) {
    Object.assign(this.#found, { label, at: instructions });
    this.#fillLegend();
    this.surface.invalidate();
  }

  /**
   * Of the instructions that share the pointer's pixel, the one that gives the curve its height.
   * @param {MouseEvent} event
   */
  #tallestAt(event) {
    const first = instructionAt(this.store, this.surface, event);
    const shared = Math.floor(1 / timeScale(this.store, this.surface).pixelsPerUnit);
    const curve = this.chart.panels[0].curves[0];
    if (shared <= 1) return first;
    return curve.values.indexOf(largest(curve, first, first + shared), first);
  }

  /** @param {number} instruction */
  #describe(instruction) {
    const { model, chart } = this;
    if (model.length === 0) return null;
    const figures = chart.panels
      .flatMap((panel) => panel.curves)
      .map(({ label, tone, values }) => element("b", tone, `${label} ${values[instruction]}`));
    const marks = chart.tracks
      .filter(({ at }) => at[lowerBound(at, instruction)] === instruction)
      .map(({ label }) => element("span", "muted", label));
    return [
      element("span", "figures", ...figures, ...marks),
      element("code", "mir", ...highlight(model.data.code.text[instruction], true, model.toneOf)),
      element("span", "muted", `Line ${model.lineOf(instruction)} ${model.placeOf(instruction)}`),
    ];
  }

  #fillLegend() {
    const places = arrange(this.chart, this.#legend.clientHeight);
    fill(this.#legend, ...legendGroups(this.chart, places, this.store.state.at));
  }

  #zoomButtons() {
    const { store } = this;
    /** @type {[string, string, () => void][]} */
    const buttons = [
      ["−", "Zoom out (S)", () => store.zoomBy(2)],
      ["+", "Zoom in (W)", () => store.zoomBy(0.5)],
      ["Fit", "Show the whole function (0)", () => store.set({ zoom: null })],
    ];
    const { peak } = this.model.data;
    if (peak !== null) buttons.push(["Peak", "Go to the peak (P)", () => store.jump(peak)]);
    return element(
      "div",
      "timeline-zoom",
      ...buttons.map(([label, title, onclick]) =>
        element("button", { className: "quiet", title, ariaLabel: title, onclick }, label),
      ),
    );
  }

  /** The whole function in small, with a window over the part that the chart shows. */
  #overview() {
    const { store, chart } = this;
    /** @type {Span} */
    const whole = [0, Math.max(chart.length, 1)];
    const surface = new Surface("The whole function", (context, width, height) => {
      const x = new Scale(whole, [0, width]);
      const curve = chart.panels[0].curves[0];
      paintBands(context, chart.bands, x, height);
      const y = new Scale([0, largest(curve, ...whole)], [height, 2]);
      paintCurve(context, { ...curve, tone: "faint", filled: true }, x, y);
    });
    const window = element("div", "overview-window");
    const place = () => cover(window, store.state.zoom, whole);
    place();
    store.watch(["zoom"], place);

    const overview = element("div", "plot overview", surface.canvas, window);
    overview.title = "The whole function. Drag to choose the part that the chart shows.";
    /** @param {PointerEvent} event */
    const position = (event) => new Scale(whole, [0, surface.width]).value(surface.locate(event).x);
    overview.onpointerdown = (press) => {
      const anchor = position(press);
      const { zoom } = store.state;
      overview.setPointerCapture(press.pointerId);
      overview.onpointermove = (event) => {
        const moved = position(event) - anchor;
        if (zoom && press.target === window) store.zoomTo(zoom[0] + moved, zoom[1] - zoom[0]);
        else store.zoomTo(Math.min(anchor, anchor + moved), Math.abs(moved));
      };
    };
    overview.addEventListener("lostpointercapture", () => {
      overview.onpointermove = null;
    });
    return overview;
  }
}

/**
 * A chart's legend, with each curve's value at `at`, placed beside its panels and tracks.
 * @param {Chart} chart
 * @param {ReturnType<typeof arrange>} places
 * @param {number | null} at
 */
export function legendGroups(chart, { scales, tracksTop }, at) {
  const panels = chart.panels.map(({ curves }, index) => {
    const entries = curves.map(({ label, tone, filled, values }) =>
      element(
        "div",
        "legend-curve",
        element("i", `swatch ${tone} ${filled ? "" : "line"}`),
        element("span", {}, label),
        element("b", {}, at === null ? "" : `${values[at]}`),
      ),
    );
    const group = element("div", "legend-group", ...entries);
    group.style.top = `${scales[index].right}px`;
    return group;
  });
  const tracks = element(
    "div",
    "legend-group",
    ...chart.tracks.map(({ label, tone, at }) =>
      element(
        "div",
        { className: `legend-track ${tone}`, title: label },
        element("span", {}, label),
        label !== "" && element("span", {}, `${at.length}`),
      ),
    ),
  );
  tracks.style.top = `${tracksTop}px`;
  return [...panels, tracks];
}
