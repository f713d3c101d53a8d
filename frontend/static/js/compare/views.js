/** The tabs of a comparison, and the switches beside them. */

import { choice, element } from "../draw/dom.js";
import { compactToggle, toggle } from "../explorer/toggle.js";
import { Lifetimes } from "../explorer/views/lifetimes.js";
import { Code } from "./code.js";
import { SIDE_NAMES, SIDES } from "./types.js";

/** @import { Store } from "../explorer/state.js" */
/** @import { View } from "../explorer/views/index.js" */
/** @import { Diff } from "./diff.js" */

/**
 * @param {Diff} diff
 * @param {Store[]} stores one for each version
 * @returns {View[]}
 */
export function comparisonViews(diff, stores) {
  /** @param {number} side */
  const lifetimes = (side) => {
    const view = new Lifetimes({ model: diff.models[side], store: stores[side] }).element;
    view.firstElementChild?.prepend(element("b", "version", SIDE_NAMES[side]));
    return Object.assign(view, { role: "group", ariaLabel: SIDE_NAMES[side] });
  };
  return [
    {
      id: "code",
      label: "Code",
      create: ({ store, timeline }) =>
        element(
          "div",
          "view",
          toolbar(diff, store),
          new Code(diff, store, stores, timeline).element,
        ),
    },
    {
      id: "lifetimes",
      label: "Lifetimes",
      create: () => element("div", "both-lifetimes", ...SIDES.map(lifetimes)),
    },
  ];
}

/**
 * @param {Diff} diff
 * @param {Store} store
 */
function toolbar(diff, store) {
  /** @type {[string, string][]} */
  const matchings = [
    ["structure", "Match by structure"],
    ["text", "Plain text difference"],
  ];
  const by = new URLSearchParams(location.search).get("by") ?? "structure";
  // The rows are others then, so the selection and the zoom cannot be kept.
  const rematch = choice("Matching", matchings, by, (by) => {
    const options = Object.entries(store.state.options).filter(([, value]) => value !== "");
    location.assign(`?by=${by}#${new URLSearchParams(options)}`);
  });
  return element(
    "div",
    "toolbar",
    rematch,
    toggle(store, "Side by side", "layout", "unified", "Side by side, or unified (V)"),
    toggle(store, "Fold", "fold", "none", "Fold unchanged lines (U)"),
    diff.data.counts.reassigned > 0 &&
      toggle(
        store,
        "Reassigned lines",
        "reassigned",
        "fold",
        "Count lines that differ only in physical registers or kill flags as changes",
      ),
    compactToggle(store),
    element("span", "spacer"),
    element(
      "span",
      "legend",
      ...["~ changed", "− removed", "+ added", "↕ moved"].map((label) =>
        element("span", `key ${label.slice(2)}`, label),
      ),
    ),
  );
}
