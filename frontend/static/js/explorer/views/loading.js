/** For tabs whose data is fetched only when they are opened. */

import { element, fill } from "../../draw/dom.js";

/** @import { FunctionPage } from "./index.js" */

/**
 * A panel that gets its content once the function's `resource` has come.
 * @param {FunctionPage} page
 * @param {string} resource
 * @param {string} className
 * @param {(data: any) => HTMLElement[]} build
 */
export function whenLoaded(page, resource, className, build) {
  const panel = element("div", className, element("p", "view-answer muted", "Loading…"));
  page.load(resource).then(
    (data) => fill(panel, ...build(data)),
    (error) => fill(panel, element("p", "notice error", error.message)),
  );
  return panel;
}
