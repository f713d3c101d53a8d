/** The Layout tab: the matrices of the selected matrix instruction, in its own registers. */

import { element, fill } from "../../draw/dom.js";
import { highlight } from "../../draw/highlight.js";
import { lowerBound } from "../../draw/numbers.js";
import { LayoutView } from "../../layout/view.js";
import { hasChains } from "./chains.js";
import { whenLoaded } from "./loading.js";
import { stepper } from "./stepper.js";

/** @import { Chains } from "./chains.js" */
/** @import { FunctionPage, Page, View } from "./index.js" */

/** @type {View<FunctionPage>} */
export const layoutView = {
  id: "layout",
  label: "Layout",
  applies: hasChains,
  create: (page) => whenLoaded(page, "accumulators", "view", (data) => build(page, data)),
};

/**
 * @param {Page} page
 * @param {Chains} data
 */
function build({ model, store }, { matrix }) {
  const { gpu, wave_size } = model.data.summary;
  const places = matrix.map(([at]) => at);
  const { colour, element: picked } = store.state.options;
  const view = new LayoutView({ colour, element: picked }, (state) => {
    for (const [name, value] of Object.entries(state)) store.setOption(name, value ?? "");
  });
  const line = element("span", "layout-line");
  let shown = -1;
  const show = () => {
    // Between matrix instructions, the next one stands in.
    const index = Math.min(lowerBound(places, store.state.at ?? 0), places.length - 1);
    if (store.state.view !== "layout" || index === shown || index < 0) return;
    shown = index;
    const [at, { opcode, modifiers, operands }] = matrix[index];
    const code = element("code", "mir", ...highlight(model.data.code.text[at], true, model.toneOf));
    fill(line, element("span", "muted", `Line ${model.lineOf(at)}: `), code);
    view.show(opcode, { mcpu: `${gpu}`, wave: `${wave_size}`, ...modifiers }, operands);
  };
  show();
  store.watch(["at", "view"], show);
  return [
    element("div", "toolbar", ...stepper(store, places, "matrix instruction"), line),
    element("div", "layout-frame", view.node),
  ];
}
