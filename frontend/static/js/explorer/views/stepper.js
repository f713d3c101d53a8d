/** Buttons that step the selection through some of the instructions. */

import { element } from "../../draw/dom.js";
import { neighbour } from "../../draw/numbers.js";

/** @import { Store } from "../state.js" */

/**
 * @param {Store} store
 * @param {number[]} places in order
 * @param {string} noun
 */
export function stepper(store, places, noun) {
  return /** @type {const} */ ([
    ["Previous", -1],
    ["Next", 1],
  ]).map(([word, direction]) => {
    const onclick = () => store.jump(neighbour(places, store.state.at ?? -1, direction) ?? 0);
    const properties = { onclick, disabled: places.length === 0, ariaLabel: `${word} ${noun}` };
    return element("button", properties, word);
  });
}
