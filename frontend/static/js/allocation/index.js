/** What a comparison shows in addition when mirscope's allocator made the version after. */

import { request } from "../api.js";
import { element, fill } from "../draw/dom.js";
import { registerFileView } from "../explorer/views/register-file.js";
import { placementCard } from "./card.js";
import { Placement } from "./placement.js";
import { spillList } from "./spills.js";
import { StayRows } from "./stay-rows.js";
import { stepChart } from "./steps.js";
import { trafficSection } from "./traffic.js";

/** @import { Diff } from "../compare/diff.js" */
/** @import { Store } from "../explorer/state.js" */
/** @import { View } from "../explorer/views/index.js" */
/** @import { Report } from "./types.js" */

/**
 * @typedef {object} Context
 * @property {string} path the comparison's, in the API
 * @property {Diff} diff
 * @property {Store} store the page's
 * @property {Store[]} versions a store for each version
 */

/**
 * @param {Context} context
 * @param {Report} report
 */
export function allocationParts(context, report) {
  const { path, diff, versions } = context;
  const lead = element("p", "lead");
  // The largest of the replies, so the page does not wait for it.
  const placement = request(`${path}/allocation/registers`).then(
    (data) => new Placement(data, diff),
  );

  /**
   * @param {string} className
   * @param {(placement: Placement) => HTMLElement} build
   */
  const whenPlaced = (className, build) => {
    const node = element("div", className, element("p", "waiting muted", "Loading…"));
    placement.then(
      (placement) => fill(node, build(placement)),
      (error) => fill(node, element("p", "notice error", error.message)),
    );
    return node;
  };
  const traffic = trafficSection(context, report, ({ headline }) => fill(lead, headline));

  /** @type {View} */
  const overview = {
    id: "spills",
    label: "Spills",
    create: () =>
      element(
        "div",
        "allocation",
        element("div", "costs", traffic, stepChart(context, report)),
        whenPlaced("filled reasons", (placement) => spillList(context, placement)),
      ),
  };
  /** @type {View[]} */
  const views = [
    overview,
    {
      id: "placement",
      label: "Where registers went",
      create: () => whenPlaced("filled", (placement) => new StayRows(context, placement).element),
    },
    {
      ...registerFileView,
      create: (page) => registerFileView.create({ ...page, store: versions[1] }),
    },
  ];
  const card = whenPlaced("", (placement) => placementCard(context, placement));
  return { lead, views, card };
}
