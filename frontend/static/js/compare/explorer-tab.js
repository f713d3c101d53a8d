/** The explorer's ways into a comparison: its Run buttons and its Compare tab. */

import { request } from "../api.js";
import { element, fill } from "../draw/dom.js";
import { Launcher, otherVersionForm, passForm } from "./actions.js";

/** @import { Store } from "../explorer/state.js" */
/** @import { View } from "../explorer/views/index.js" */
/** @import { Choice } from "./actions.js" */
/** @import { Pass } from "./types.js" */

/**
 * Fills `buttons` with the passes that suit the function, and gives the tab.
 * @param {Required<Choice>} here
 * @param {URLSearchParams} target what the link says of the GPU
 * @param {Store} store
 * @param {HTMLElement} buttons
 * @returns {View}
 */
export function compareView(here, target, store, buttons) {
  const path = `/api/v1/uploads/${here.upload}/functions/${here.function}`;
  const launcher = new Launcher();
  const passSection = element("section", {}, element("h2", {}, "Run passes"));

  /** @param {import("./types.js").Recipe} recipe */
  const run = (recipe) => {
    // The tab is where progress and refusals show.
    store.set({ view: "compare" });
    launcher.run(`${path}/runs?${target}`, recipe);
  };
  request(`${path}/passes`).then(
    (/** @type {Pass[]} */ passes) => {
      const suitable = passes.filter((pass) => pass.suits);
      const button = (/** @type {Pass} */ { name, summary }) =>
        element("button", { title: summary, onclick: () => run({ passes: [name] }) }, name);
      fill(
        buttons,
        suitable.length > 0 && element("span", "muted", "Run"),
        ...suitable.map(button),
      );
      passSection.append(passForm(passes, { passes: [] }, run));
    },
    (error) => passSection.append(element("p", "notice error", error.message)),
  );

  const sections = [passSection, otherVersion(here, target, launcher)];
  return {
    id: "compare",
    label: "Compare",
    create: () => element("div", "compare-tab", launcher.status, ...sections),
  };
}

/**
 * @param {Choice} here
 * @param {URLSearchParams} target
 * @param {Launcher} launcher
 */
function otherVersion(here, target, launcher) {
  const order = element(
    "select",
    { ariaLabel: "Which is older" },
    element("option", {}, "This is the version before"),
    element("option", {}, "This is the version after"),
  );
  /** @param {() => Promise<Choice>} choose */
  const compare = (choose) =>
    launcher.launch("Comparing", async () => {
      const other = await choose();
      const [before, after] = order.selectedIndex === 0 ? [here, other] : [other, here];
      return request(`/api/v1/comparisons?${target}`, { before, after });
    });

  const form = otherVersionForm("Link of the other version", "Compare", compare);
  form.prepend(order);
  return element(
    "section",
    {},
    element("h2", {}, "Compare with another version"),
    element("p", "muted", "In a file of several functions, the one of the same name is taken."),
    form,
  );
}
