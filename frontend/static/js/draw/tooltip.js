/** The one tooltip that explains whatever in a picture is under the pointer. */

import { element, fill } from "./dom.js";

/** @import { Child } from "./dom.js" */

const tooltip = element("div", { className: "tooltip", role: "tooltip", hidden: true });
const GAP = 14;

/**
 * @param {HTMLElement} target
 * @param {(event: PointerEvent) => Child[] | null} describe one child for each line
 */
export function explainOnHover(target, describe) {
  document.body.append(tooltip);
  target.addEventListener("pointermove", (event) => {
    const lines = event.pointerType === "mouse" && !event.buttons ? describe(event) : null;
    tooltip.hidden = lines === null;
    if (lines === null) return;
    fill(tooltip, ...lines.map((line) => line && element("div", {}, line)));
    const { width, height } = tooltip.getBoundingClientRect();
    const below = event.clientY + GAP + height < innerHeight;
    const x = Math.max(0, Math.min(event.clientX + GAP, innerWidth - width - 4));
    tooltip.style.translate = `${x}px ${event.clientY + (below ? GAP : -GAP - height)}px`;
  });
  for (const type of ["pointerleave", "pointerdown", "wheel"]) {
    target.addEventListener(type, hide, { passive: true });
  }
}

function hide() {
  tooltip.hidden = true;
}
