/** A row for each pass, with its figures and how it moved them. */

import { element, plural } from "../draw/dom.js";
import { addressOf } from "./data.js";

/** @import { Figure, History } from "./data.js" */

/** @type {[Figure, label: string, help: string][]} */
const COLUMNS = [
  ["vector", "Vector peak", "The most VGPRs and AGPRs that are needed at once"],
  ["sgprs", "SGPR peak", "The most SGPRs that are needed at once"],
  ["waves", "Waves", "The occupancy that these registers allow"],
  ["instructions", "Instructions", "Without debug instructions"],
  ["spills", "Spills", "Instructions that spill or reload a register of any file"],
  ["moves", "Moves", "Instructions that copy a register"],
];

/** @param {History} history */
export function passTable(history) {
  const rows = history.steps.map((_, step) => row(history, step));
  const headings = COLUMNS.map(([, label, title]) =>
    element("th", { scope: "col", title }, label, element("span", "delta")),
  );
  const head = element(
    "tr",
    {},
    element("th", { scope: "col" }, "Pass"),
    ...headings,
    element("td"),
  );
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...rows));
  return { table, rows };
}

/**
 * @param {History} history
 * @param {number} step
 */
function row(history, step) {
  const { pass, title, changed, figures, findings } = history.steps[step];
  const before = history.steps[step - 1]?.figures;
  const name =
    changed && step > 0
      ? element("a", { href: addressOf(history, "step", step), title: "What it changed" }, pass)
      : element("span", changed ? "" : "muted", pass);
  const cells = COLUMNS.map(([figure]) => {
    const change = figures && before ? figures[figure] - before[figure] : 0;
    const isBetter = figure === "waves" ? change > 0 : change < 0;
    const delta = element(
      "span",
      `delta ${isBetter ? "better" : "worse"}`,
      change !== 0 && `${change > 0 ? "+" : "−"}${Math.abs(change)}`,
    );
    return element("td", {}, `${figures?.[figure] ?? "–"}`, delta);
  });
  return element(
    "tr",
    {},
    element(
      "th",
      { scope: "row" },
      name,
      step === history.largest_jump && element("span", "badge warning", "largest jump"),
      findings > 0 && element("span", "badge error", plural(findings, "finding")),
      title && element("span", "muted wide-only", title),
    ),
    ...cells,
    element("td", {}, element("a", { href: addressOf(history, "fn", step) }, "Explore")),
  );
}
