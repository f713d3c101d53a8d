/** The Control flow tab: the graph of blocks, and a table of the loops. */

import { element } from "../../draw/dom.js";
import { FlowGraph } from "./flow-graph.js";
import { loopTable } from "./loop-table.js";

/** @type {import("./index.js").View} */
export const controlFlowView = {
  id: "flow",
  label: "Control flow",
  applies: (model) => !model.data.summary.partial,
  create: (page) => element("div", "view flow-view", new FlowGraph(page).element, loopTable(page)),
};
