/** The Pressure tab: the code, between its pressure bars and its lifetimes. */

import { element } from "../../draw/dom.js";
import { lowerBound } from "../../draw/numbers.js";
import { Listing } from "../listing.js";
import { markLegend } from "../marks.js";
import { findMatches } from "../search.js";
import { Strip } from "../strip.js";
import { compactToggle } from "../toggle.js";

/** @import { Page, View } from "./index.js" */

/** @type {View} */
export const pressureView = { id: "pressure", label: "Pressure", create };

/** @param {Page} page */
function create({ model, store, timeline }) {
  const listing = new Listing(model, store);
  const strip = new Strip(listing);
  const { list, rowOf } = listing;
  const place = element("span", "place");
  const panel = element(
    "div",
    "view pressure-view",
    element(
      "div",
      "listing-heading",
      columnTitles(model),
      element("span", "listing-tools", place, compactToggle(store), markLegend()),
    ),
    list.element,
    strip.surface.canvas,
  );
  panel.style.setProperty("--figures", `${model.data.pressure.length}`);

  list.onScroll = () => {
    const first = Math.min(lowerBound(rowOf, list.first), model.length - 1);
    timeline.showInView([first, lowerBound(rowOf, list.last)]);
    place.textContent = first < 0 ? "This function has no instructions." : model.placeOf(first);
    strip.surface.invalidate();
  };
  store.watch(["view"], () => {
    if (panel.hidden) timeline.showInView(null);
  });
  const showMatches = () => listing.showMatches(findMatches(model, store.state.search));
  showMatches();
  store.watch(["search"], showMatches);

  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    const elsewhere =
      !selection?.isCollapsed && !list.element.contains(selection?.anchorNode ?? null);
    if (panel.hidden || elsewhere || event.target instanceof HTMLInputElement) return;
    const text = listing.textToCopy();
    if (text === null) return;
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  });
  return panel;
}

/** @param {Page["model"]} model */
function columnTitles(model) {
  return element(
    "span",
    { className: "gutter", title: "The registers that each instruction needs" },
    element("span", "line", "Line"),
    element("span", "bar"),
    ...model.data.pressure.map(({ file, label }) => element("span", `figure ${file}`, label)),
  );
}
