/** The keys of a comparison. */

import { bindKeys, keysThrough, looking, sharing, stepping } from "../explorer/keys.js";

/** @import { Page, View } from "../explorer/views/index.js" */
/** @import { Diff } from "./diff.js" */

/**
 * @param {Diff} diff
 * @param {Page} page
 * @param {View[]} views
 * @param {import("../explorer/keys.js").Binding[]} moreMoves
 */
export function attachKeys(diff, page, views, moreMoves) {
  const { store } = page;
  const { peak } = page.model.data;
  const remarks = diff.data.remarks.flatMap((remark) => remark.row ?? []);
  const toOtherEnd = () => {
    const other = diff.otherEnd.get(store.state.at ?? -1);
    if (other !== undefined) store.jump(other);
  };
  /** @type {(option: string, value: string) => () => void} */
  const flip = (option, value) => () =>
    store.setOption(option, store.state.options[option] ? "" : value);
  const through = keysThrough(store);
  bindKeys({
    Move: [
      ["Next, previous change", through("n", "N", () => diff.changeStarts)],
      ["Next, previous remark", through("r", "R", () => remarks)],
      ["The peak after", { p: () => peak !== null && store.jump(peak) }],
      ["The other end of a move", { m: toOtherEnd }],
      ["Next, previous block", through("]", "[", () => diff.data.rows.labels)],
      ...moreMoves,
      ...stepping(store),
    ],
    Select: [
      [
        "Let go of the range and the register",
        { Escape: () => store.set({ range: null, register: null }) },
      ],
      ...sharing(),
    ],
    Look: [
      ["Side by side or unified", { v: flip("layout", "unified") }],
      ["Fold unchanged lines", { u: flip("fold", "none") }],
      ...looking(page, views),
    ],
  });
}
