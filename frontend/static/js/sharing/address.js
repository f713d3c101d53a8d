/** Where the REST API has this page's function or comparison. */

import { byId } from "../draw/dom.js";

// The page as it is without JavaScript has no other use here.
const preview = byId("preview");
preview.remove();

/**
 * @param {string} path such as "notes"
 * @param {Record<string, string | null | undefined>} [more] fields of the query besides the page's
 */
export function addressOf(path, more = {}) {
  const own = [...new URLSearchParams(location.search)].filter(([name]) =>
    ["mcpu", "wave", "lds", "by", "notes"].includes(name),
  );
  const given = Object.entries(more).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `${preview.dataset.resource}/${path}?${new URLSearchParams([...own, ...given])}`;
}
