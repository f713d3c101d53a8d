/** The chart of spill traffic at each occupancy step. Each column runs the allocator again. */

import { request } from "../api.js";
import { keptFragment, Launcher } from "../compare/actions.js";
import { element, fill, plural } from "../draw/dom.js";

/** @import { Recipe } from "../compare/types.js" */
/** @import { Context } from "./index.js" */
/** @import { Report, Step } from "./types.js" */

/** Each step costs a run, so a longer function's are measured only on request. */
const MOST_ROWS_UNASKED = 20_000;

const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/**
 * @param {Context} context
 * @param {Report} report
 */
export function stepChart({ path, diff, store }, report) {
  const launcher = new Launcher();
  /** @type {Map<number, Step>} */
  const steps = new Map();
  const columns = report.steps.map((waves) => {
    const recipe = /** @type {Recipe} */ ({ ...diff.data.recipe, occupancy: waves });
    const onclick = () => launcher.run(`${path}/runs`, recipe, keptFragment(store));
    const ariaCurrent = waves === report.mirscope.occupancy ? "true" : null;
    return element("button", { className: "step", onclick, ariaCurrent });
  });
  const draw = () => {
    const heights = [...steps.values()].flatMap((step) => [
      step.mirscope?.traffic.spills ?? 0,
      step.spill_floor ?? 0,
    ]);
    report.steps.forEach((waves, index) => {
      drawColumn(columns[index], waves, steps.get(waves), Math.max(1, ...heights));
    });
  };
  const measure = async () => {
    start.hidden = true;
    failure.hidden = true;
    try {
      for (const waves of report.steps) {
        steps.set(waves, await request(`${path}/allocation/steps/${waves}`));
        draw();
      }
    } catch (error) {
      fill(failure, /** @type {Error} */ (error).message);
      start.hidden = failure.hidden = false;
    }
  };
  const start = element("button", { onclick: measure }, "Measure each step");
  const failure = element("p", { className: "notice error", hidden: true });
  draw();
  if (diff.length <= MOST_ROWS_UNASKED) measure();

  const legend = element(
    "span",
    "legend",
    element("span", {}, element("i", "swatch ours"), " mirscope's"),
    element("span", {}, element("i", "swatch line text"), " floor"),
  );
  return element(
    "section",
    { ariaLabel: "Occupancy steps" },
    element("h2", {}, "Spill traffic at each number of waves", legend),
    element("div", "steps", ...columns),
    element("p", "muted", "Choose a column to allocate for it. This run's is marked. ", start),
    failure,
    launcher.status,
  );
}

/**
 * @param {HTMLButtonElement} column
 * @param {number} waves
 * @param {Step | undefined} step
 * @param {number} most
 */
function drawColumn(column, waves, step, most) {
  const spills = step?.mirscope?.traffic.spills;
  const [bar, floor] = [
    element("i", "ours"),
    element("i", { className: "floor", hidden: !step?.spill_floor }),
  ];
  bar.style.height = `${(100 * (spills ?? 0)) / most}%`;
  floor.style.bottom = `${(100 * (step?.spill_floor ?? 0)) / most}%`;
  const figure = element(
    "span",
    "value",
    spills === undefined ? (step ? "✕" : "…") : short.format(spills),
  );
  figure.style.bottom = `${(100 * Math.max(spills ?? 0, step?.spill_floor ?? 0)) / most}%`;
  const result = step && (step.refusal ?? `spill traffic ${spills}, floor ${step.spill_floor}`);
  column.title = column.ariaLabel = `${plural(waves, "wave")}: ${result ?? "not measured yet"}`;
  fill(column, element("span", "column", bar, floor, figure), element("span", "waves", `${waves}`));
}
