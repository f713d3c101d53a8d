/** The row of tabs, and the view that the chosen one shows. */

import { element, fill } from "../draw/dom.js";

/** @import { Page, View } from "./views/index.js" */

/**
 * @template {Page} Host
 * @param {Host} page
 * @param {View<Host>[]} views
 * @param {HTMLElement} bar
 * @param {HTMLElement} stage
 */
export function showTabs(page, views, bar, stage) {
  const { model, store } = page;
  const tabs = views.map((view, index) =>
    element(
      "button",
      { role: "tab", title: `Key: ${index + 1}`, onclick: () => store.set({ view: view.id }) },
      view.label,
      view.badge?.(model),
    ),
  );
  fill(bar, ...tabs);

  /** @type {Map<View<Host>, HTMLElement>} */
  const panels = new Map();
  const show = () => {
    const current = views.find((view) => view.id === store.state.view) ?? views[0];
    if (!panels.has(current)) {
      const panel = stage.appendChild(current.create(page));
      Object.assign(panel, { role: "tabpanel", ariaLabel: current.label });
      panels.set(current, panel);
    }
    for (const [view, panel] of panels) panel.hidden = view !== current;
    tabs.forEach((tab, index) => {
      tab.ariaSelected = `${views[index] === current}`;
    });
  };
  show();
  store.watch(["view"], show);
}
