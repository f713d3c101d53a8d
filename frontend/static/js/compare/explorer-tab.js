/** The explorer's ways into a comparison: its Run buttons and its Compare tab. */

import { request, upload } from "../api.js";
import { element, fill } from "../draw/dom.js";
import { Launcher, passForm } from "./actions.js";

/** @import { Store } from "../explorer/state.js" */
/** @import { View } from "../explorer/views/index.js" */
/** @import { Pass } from "./types.js" */

/** @typedef {{upload: string, function?: number}} Choice */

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

  const picker = element("input", { type: "file", hidden: true });
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    if (files.length > 0) compare(async () => ({ upload: (await upload(files)).id }));
  };
  const link = element("input", {
    required: true,
    placeholder: "or paste the link of an upload",
    ariaLabel: "Link of the other version",
  });
  const pick = element(
    "button",
    { type: "button", onclick: () => picker.click() },
    "Choose a file",
  );
  const form = element(
    "form",
    "other-version",
    order,
    pick,
    picker,
    link,
    element("button", {}, "Compare"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    compare(async () => readLink(link.value));
  };
  return element(
    "section",
    {},
    element("h2", {}, "Compare with another version"),
    element("p", "muted", "In a file of several functions, the one of the same name is taken."),
    form,
  );
}

/**
 * @param {string} link
 * @returns {Choice}
 */
function readLink(link) {
  const upload = /\/u\/(\w+)/.exec(link)?.[1];
  if (!upload) throw new Error("That is not the link of an upload. One has /u/ and an id in it.");
  const index = /[?&]fn=(\d+)/.exec(link)?.[1];
  return { upload, function: index === undefined ? undefined : Number(index) };
}
