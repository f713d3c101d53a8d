/** The side panel's first section: occupancy, and each resource against its limit. */

import { element, link } from "../draw/dom.js";

/** @import { Meter } from "./types.js" */
/** @import { Page } from "./views/index.js" */

/** A meter that is less full than this keeps its reasons for the tooltip. */
const WORTH_EXPLAINING = 0.75;

/** @param {Page} page */
export function budget({ model, store }) {
  const { resources } = model.data;
  if (resources === null) return null;

  /**
   * @param {Meter} meter
   * @param {number} index
   */
  const row = ({ label, tone, amount, limit, line, reasons }, index) => {
    const title = reasons.join("\n");
    const level = element("i");
    level.style.width = `${Math.min(100, (100 * amount) / Math.max(limit, 1))}%`;
    const toPeak = () => store.jump(model.instructionNear(line ?? 0));
    const figure = line === null ? `${amount}` : link(`${amount}`, toPeak, "Select this peak");
    const explained = index === 0 || amount >= WORTH_EXPLAINING * limit;
    return [
      element("span", { title }, label),
      element("span", { className: `meter ${tone}`, title }, level),
      element("span", `amount ${amount > limit ? "over" : ""}`, figure, ` of ${limit}`),
      explained && element("p", {}, reasons.join(" ")),
    ];
  };
  return element(
    "details",
    { className: "budget", open: true },
    element("summary", {}, "Occupancy", element("span", "muted", resources.occupancy)),
    element("div", "meters", ...resources.meters.flatMap(row)),
  );
}
