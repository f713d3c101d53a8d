/** The explorer's tabs. To add one, write a module that exports a `View` and list it here. */

import { accumulatorsView } from "./accumulators.js";
import { controlFlowView } from "./control-flow.js";
import { findingsView } from "./findings.js";
import { lifetimesView } from "./lifetimes.js";
import { layoutView } from "./matrix-layout.js";
import { pressureView } from "./pressure.js";
import { registerFileView } from "./register-file.js";
import { waitsView } from "./waits.js";

/** @import { Model } from "../model.js" */
/** @import { Store } from "../state.js" */
/** @import { Timeline } from "../timeline.js" */

/**
 * @typedef {object} Page
 * @property {Model} model
 * @property {Store} store
 * @property {Timeline} timeline
 *
 * @typedef {Page & {load: (resource: string) => Promise<any>}} FunctionPage A page of one stored
 *   function, which can fetch more about it.
 */

/**
 * @template {Page} [Host=Page]
 * @typedef {object} View
 * @property {string} id its name in the URL
 * @property {string} label
 * @property {(model: Model) => boolean} [applies] whether a function gets this tab
 * @property {(model: Model) => HTMLElement} [badge]
 * @property {(page: Host) => HTMLElement} create called when the tab is first opened
 */

/** @type {View<FunctionPage>[]} */
export const views = [
  pressureView,
  lifetimesView,
  registerFileView,
  accumulatorsView,
  layoutView,
  waitsView,
  controlFlowView,
  findingsView,
];
