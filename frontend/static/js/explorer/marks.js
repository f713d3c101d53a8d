/** The marks on a lifetime, the same in every view. */

import { element } from "../draw/dom.js";
import { colour } from "../draw/surface.js";
import { Access } from "./types.js";

/** @import { Context } from "../draw/surface.js" */

const RADIUS = 3;

/**
 * What an instruction does to a register, given the union of the flags of its accesses.
 * @param {number} flags
 */
export function describeAccess(flags) {
  if (flags & Access.DEAD) return "dead def";
  if (flags & Access.DEF) return "def";
  return flags & Access.LAST_USE ? "kill" : "use";
}

/**
 * Paints a mark in the present ink.
 * @param {Context} context
 * @param {number} flags
 * @param {number} x
 * @param {number} y
 * @param {boolean} upright whether the lifetime runs down the page
 */
export function paintAccess(context, flags, x, y, upright) {
  const kind = describeAccess(flags);
  if (kind === "use") {
    if (upright) context.fillRect(x - 4, y - 1, 8, 2);
    else context.fillRect(Math.round(x) - 1, y - 5, 1.5, 10);
    return;
  }
  context.lineWidth = 1.5;
  context.beginPath();
  if (kind === "kill") {
    for (const slope of [RADIUS, -RADIUS]) {
      context.moveTo(x - RADIUS, y - slope);
      context.lineTo(x + RADIUS, y + slope);
    }
    context.stroke();
    return;
  }
  context.arc(x, y, RADIUS, 0, 2 * Math.PI);
  if (kind === "dead def") context.fillStyle = colour("bg");
  context.fill();
  if (kind === "dead def") context.stroke();
  context.fillStyle = context.strokeStyle;
}

export function markLegend() {
  const entries = [
    ["●", "def", "The register is written"],
    ["❘", "use", "The register is read"],
    ["✕", "kill", "The last read of the value"],
    ["○", "dead def", "Written, but never read"],
  ].map(([glyph, name, title]) => element("span", { title }, element("b", {}, glyph), ` ${name}`));
  return element("span", "legend", ...entries);
}
