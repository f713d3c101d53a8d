/** A store for each version. They share the page's selection, but name its register differently. */

import { Store } from "../explorer/state.js";
import { SIDES } from "./types.js";

/** @import { Diff } from "./diff.js" */

const SHARED = /** @type {const} */ (["at", "range", "zoom", "options"]);
const PREFIXES = ["before:", "after:"];

/**
 * @param {Diff} diff
 * @param {Store} page its register is a name with a side, such as "after:%12"
 */
export function versionStores(diff, page) {
  const { renamed } = diff.data;
  const counterparts = SIDES.map((side) => new Map(renamed.map((it) => [it[side], it[1 - side]])));

  /** @param {number} side */
  const registerOn = (side) => {
    const chosen = page.state.register ?? "";
    const owner = PREFIXES.findIndex((prefix) => chosen.startsWith(prefix));
    if (owner < 0) return null;
    const name = chosen.slice(PREFIXES[owner].length);
    if (owner === side) return name;
    // A name that the other side gives to a renamed register is not this register's.
    return counterparts[owner].get(name) ?? (counterparts[side].has(name) ? null : name);
  };

  return SIDES.map((side) => {
    const store = new Store(diff.length, { ...page.state, register: registerOn(side) });
    for (const key of SHARED) {
      for (const [from, to] of [
        [page, store],
        [store, page],
      ]) {
        from.watch([key], () => {
          if (to.state[key] !== from.state[key]) to.set({ [key]: from.state[key] });
        });
      }
    }
    page.watch(["register"], () => store.set({ register: registerOn(side) }));
    store.watch(["register"], () => {
      const { register } = store.state;
      if (register !== registerOn(side))
        page.set({ register: register && PREFIXES[side] + register });
    });
    return store;
  });
}
