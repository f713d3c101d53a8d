/** What `GET /api/v1/uploads/{id}/functions/{index}/history` sends, and the links between steps. */

import { request } from "../api.js";

/** @import { Chart } from "../draw/painter.js" */

/**
 * @typedef {object} History
 * @property {number} first_function what to add to a step's `function` for its index in links
 * @property {string} headline
 * @property {string[]} caveats
 * @property {number | null} largest_jump
 * @property {number | null} before_allocation
 * @property {Step[]} steps
 * @property {Chart} chart
 *
 * @typedef {object} Step
 * @property {number} function
 * @property {string} pass
 * @property {string | null} title
 * @property {boolean} changed
 * @property {Record<Figure, number> | null} figures
 * @property {number} findings
 *
 * @typedef {"vector" | "sgprs" | "waves" | "instructions" | "spills" | "moves"} Figure
 */

/** The choice of GPU, which holds from page to page. */
function target() {
  const all = [...new URLSearchParams(location.search)];
  return all.filter(([name]) => ["mcpu", "wave", "lds"].includes(name));
}

/**
 * @param {DOMStringMap} place with the `upload` and the index of one `function` of the history
 * @returns {Promise<History>}
 */
export function fetchHistory(place) {
  const query = new URLSearchParams(target());
  return request(`/api/v1/uploads/${place.upload}/functions/${place.function}/history?${query}`);
}

/**
 * The route that runs passes on the function of one step.
 * @param {History} history
 * @param {DOMStringMap} place
 * @param {number} step
 */
export function passesRoute(history, place, step) {
  const index = history.first_function + history.steps[step].function;
  return `/api/v1/uploads/${place.upload}/functions/${index}/runs?${new URLSearchParams(target())}`;
}

/**
 * The address of one step's explorer, of its comparison, or of the overview with it selected.
 * @param {History} history
 * @param {"fn" | "step" | "passes"} page
 * @param {number} step
 */
export function addressOf(history, page, step) {
  const index = history.first_function + history.steps[step].function;
  return `?${new URLSearchParams([[page, `${index}`], ...target()])}`;
}

/**
 * @param {History} history
 * @param {DOMStringMap} place
 */
export function stepAt(history, place) {
  const wanted = Number(place.function) - history.first_function;
  return history.steps.findIndex((step) => step.function === wanted);
}
