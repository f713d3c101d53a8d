/** The figures of a function over its passes, with a legend that reads the chosen pass. */

import { element, fill } from "../draw/dom.js";
import { clamp, Scale } from "../draw/numbers.js";
import { arrange, paintChart } from "../draw/painter.js";
import { Surface } from "../draw/surface.js";
import { explainOnHover } from "../draw/tooltip.js";
import { legendGroups } from "../explorer/timeline.js";

/** @import { History } from "./data.js" */

/**
 * @param {History} history
 * @param {(step: number) => void} choose
 * @param {(step: number) => void} open
 */
export function historyChart({ chart, steps }, choose, open) {
  /** @param {number} width */
  const scale = (width) => new Scale([0, chart.length], [0, width]);
  const surface = new Surface("The function's figures after each pass", (context, width, height) =>
    paintChart(context, chart, scale(width), height),
  );
  const cursor = element("div", "history-cursor");
  const plot = element("div", "history-plot", surface.canvas, cursor);
  const legend = element("div", "timeline-legend");

  /** @param {MouseEvent} event */
  const stepUnder = (event) =>
    clamp(Math.floor(scale(surface.width).value(surface.locate(event).x)), 0, chart.length - 1);
  plot.onclick = (event) => choose(stepUnder(event));
  plot.ondblclick = (event) => open(stepUnder(event));
  explainOnHover(plot, (event) => {
    const { pass, title, changed } = steps[stepUnder(event)];
    const hint = changed ? "Double-click to see what it changed" : "It changed nothing";
    return [element("b", {}, pass), title, element("span", "muted", hint)];
  });

  let shown = 0;
  const fillLegend = () =>
    fill(
      legend,
      ...legendGroups(chart, arrange(chart, legend.clientHeight), steps[shown].figures && shown),
    );
  new ResizeObserver(fillLegend).observe(legend);
  return {
    element: element("section", "history-chart", legend, plot),
    /** @param {number} step */
    show(step) {
      shown = step;
      cursor.style.left = `${(100 * step) / chart.length}%`;
      cursor.style.width = `${100 / chart.length}%`;
      fillLegend();
    },
  };
}
