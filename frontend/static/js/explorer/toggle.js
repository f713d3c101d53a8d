/** A check box for one of the views' options. */

import { element } from "../draw/dom.js";

/**
 * @param {import("./state.js").Store} store
 * @param {string} label
 * @param {string} option
 * @param {string} whenOff the option's value while the box is clear; by default it is ticked
 * @param {string} title
 */
export function toggle(store, label, option, whenOff, title) {
  const box = element("input", {
    type: "checkbox",
    onchange: () => store.setOption(option, box.checked ? "" : whenOff),
  });
  const show = () => {
    box.checked = store.state.options[option] !== whenOff;
  };
  show();
  store.watch(["options"], show);
  return element("label", { title }, box, label);
}

/** @param {import("./state.js").Store} store */
export function compactToggle(store) {
  const title = "Fold tuples, and hide renamable, implicit $exec and $mode, and debug-location (T)";
  return toggle(store, "Compact", "text", "full", title);
}
