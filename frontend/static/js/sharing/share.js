/** The Share dialog: the link, Markdown for a review, and the picture. */

import { requestText } from "../api.js";
import { byId, fill } from "../draw/dom.js";
import { chooseRows, sortRegisters } from "../explorer/views/lifetime-rows.js";
import { addressOf } from "./address.js";

/** @import { Model } from "../explorer/model.js" */
/** @import { Store } from "../explorer/state.js" */

/** @typedef {{name: "timeline" | "lifetimes" | "passes", registers?: string}} Picture */

const MOST_LIFETIMES = 40;

/** @param {() => Picture} prepare brings the address up to date, and says what is on show */
export function attachShare(prepare) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("sharing"));
  const [link, markdown] = [field("link"), field("markdown")];
  const title = byId("sharing-title");
  /** @param {HTMLInputElement} source */
  const copy = (source) => {
    source.select();
    const name = source === link ? "Link" : "Markdown";
    fill(title, `Copy the selected ${source === link ? "link" : name}`);
    // Browsers keep the clipboard from plain HTTP, and then the selected text is the way.
    navigator.clipboard?.writeText(source.value).then(
      () => fill(title, `${name} copied`),
      () => {},
    );
  };
  for (const button of dialog.querySelectorAll("button")) {
    const { copies } = button.dataset;
    if (copies) button.onclick = () => copy(field(copies));
  }

  byId("share").onclick = async () => {
    const { name, registers } = prepare();
    const fragment = location.hash.slice(1);
    const { zoom, range, at } = Object.fromEntries(new URLSearchParams(fragment));
    const view = { zoom, range, at, registers };
    for (const format of ["png", "svg"]) {
      const href = addressOf(`exports/${name}.${format}`, view);
      Object.assign(byId(`save-${format}`), { href, download: `${name}.${format}` });
    }
    Object.assign(byId("picture"), { src: addressOf(`exports/${name}.svg`, view) });
    link.value = location.href;
    Object.assign(markdown, { value: "", placeholder: "" });
    dialog.showModal();
    copy(link);
    await requestText(addressOf(`exports/${name}.md`, { ...view, fragment })).then(
      (value) => Object.assign(markdown, { value }),
      (error) => Object.assign(markdown, { placeholder: error.message }),
    );
  };
}

/**
 * The first of the lifetimes that are listed if their tab is open, and otherwise the timeline.
 * @param {{model: Model, store: Store}[]} versions
 * @param {string} view
 * @returns {Picture}
 */
export function pictureOf(versions, view) {
  if (view !== "lifetimes") return { name: "timeline" };
  const names = versions.flatMap(({ model, store: { state } }) =>
    chooseRows(model, sortRegisters(model, state.options.sort ?? ""), state)
      .filter((row) => row.lane === null)
      .slice(0, MOST_LIFETIMES / versions.length)
      .map((row) => model.registers.name[row.register]),
  );
  return { name: "lifetimes", registers: [...new Set(names)].join(" ") };
}

/** @param {string} id */
function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}
