/** The explorer's tabs. To add one, write a module that exports a `View` and list it here. */

import { controlFlowView } from "./control-flow.js";
import { findingsView } from "./findings.js";
import { lifetimesView } from "./lifetimes.js";
import { pressureView } from "./pressure.js";
import { registerFileView } from "./register-file.js";

/** @import { Model } from "../model.js" */
/** @import { Store } from "../state.js" */
/** @import { Timeline } from "../timeline.js" */

/**
 * @typedef {object} Page
 * @property {Model} model
 * @property {Store} store
 * @property {Timeline} timeline
 *
 * @typedef {object} View
 * @property {string} id its name in the URL
 * @property {string} label
 * @property {(model: Model) => boolean} [applies] whether a function gets this tab
 * @property {(model: Model) => HTMLElement} [badge]
 * @property {(page: Page) => HTMLElement} create called when the tab is first opened
 */

/** @type {View[]} */
export const views = [pressureView, lifetimesView, registerFileView, controlFlowView, findingsView];
