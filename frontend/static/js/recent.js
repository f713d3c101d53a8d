/** The home page's list of this browser's uploads, from which they can be deleted. */

import { send } from "./api.js";
import { element, fill } from "./draw/dom.js";
import { forget, remembered } from "./remembered.js";

/** @import { Remembered } from "./remembered.js" */

const FIRST_SHOWN = 5;
const GONE_ALREADY = [404, 410];

/**
 * @param {HTMLElement} section with a list in it
 * @param {number} [count]
 */
export function showRecent(section, count = FIRST_SHOWN) {
  const uploads = remembered();
  const rows = uploads.slice(0, count).map((it) => row(it, () => showRecent(section, count)));
  const onclick = () => showRecent(section, Infinity);
  const more = element("button", { className: "link", onclick }, `Show all ${uploads.length}`);
  section.hidden = uploads.length === 0;
  const list = /** @type {HTMLElement} */ (section.querySelector("ul"));
  fill(list, ...rows, uploads.length > count && element("li", {}, more));
}

/**
 * @param {Remembered} upload
 * @param {() => void} redraw
 */
function row({ id, secret, name, time }, redraw) {
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const detail = element("span", { className: "muted", role: "status" }, when);
  const onclick = async () => {
    if (!confirm(`Delete ${name}? Its links, and those of its comparisons, stop working.`)) return;
    try {
      await send(`/api/v1/uploads/${id}`, {
        method: "DELETE",
        headers: { "delete-secret": secret },
      });
    } catch (thrown) {
      const error = /** @type {Error} */ (thrown);
      detail.textContent = error.message;
      if (!GONE_ALREADY.includes(Number(error.cause))) return;
    }
    forget(id);
    redraw();
  };
  const button = element(
    "button",
    { className: "quiet", ariaLabel: `Delete ${name}`, onclick },
    "Delete",
  );
  return element("li", {}, element("a", { href: `/u/${id}` }, name), detail, button);
}
