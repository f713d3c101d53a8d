/** The side panel of a comparison: its figures, the selected row, and the remarks. */

import { element, fill, link, plural } from "../draw/dom.js";
import { stepThrough } from "../explorer/search.js";
import { SIDE_NAMES, SIDES } from "./types.js";

/** @import { Store } from "../explorer/state.js" */
/** @import { Diff } from "./diff.js" */
/** @import { Difference, Remark } from "./types.js" */

const CHANGES = {
  same: "Unchanged",
  reassigned: "Only physical registers or kill flags differ",
  changed: "Changed",
  removed: "Removed",
  added: "Added",
};
const REMARK_KINDS = { changed: "change", missed: "missed chance", note: "note" };

/** @param {Difference[]} differences */
export function differenceTable(differences) {
  const titles = ["Figure", ...SIDE_NAMES, "Change"].map((title, column) =>
    element("th", column > 0 ? "number" : "", title),
  );
  const rows = differences.map(({ label, before, after, verdict }) => {
    const change = before === null || after === null ? 0 : after - before;
    const signed = change === 0 ? "" : `${change > 0 ? "+" : "−"}${Math.abs(change)}`;
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, label),
      ...[before, after].map((figure) => element("td", "number", `${figure ?? "–"}`)),
      element("td", { className: `number ${verdict ?? ""}`, title: verdict ?? "" }, signed),
    );
  });
  const table = element(
    "table",
    { className: "differences", ariaLabel: "Figures before and after" },
    element("thead", {}, element("tr", {}, ...titles)),
    element("tbody", {}, ...rows),
  );
  return element("section", "card", table);
}

/**
 * Both versions of the selected line in full, with its remarks.
 * @param {Diff} diff
 * @param {Store} store
 */
export function selectionCard(diff, store) {
  const card = element("section", { className: "card selection", ariaLabel: "Selected line" });
  const show = () => {
    const { at } = store.state;
    card.hidden = at === null;
    if (at === null) return;
    const other = diff.otherEnd.get(at);
    const rows = SIDES.map((side) => (diff.has(side, at) ? at : other));
    const change = CHANGES[diff.data.rows.change[at]];
    const versions = rows.flatMap((row, side) => {
      if (row === undefined) return [];
      const model = diff.models[side];
      const place = `${SIDE_NAMES[side]}: line ${model.lineOf(row)}, ${model.placeOf(row)}`;
      const text = element("div", diff.data.rows.change[at], diff.render(side, row, true));
      text.dataset.side = `${side}`;
      return [element("p", "muted", place), text];
    });
    const remarks = [at, other ?? -1].flatMap((row) => diff.remarks.get(row) ?? []);
    fill(
      card,
      element("h2", {}, other === undefined ? change : `Moved. ${change}`),
      ...versions,
      ...remarks.map(paragraph),
    );
  };
  show();
  store.watch(["at"], show);
  return card;
}

/**
 * What the passes said of the whole function, and the way to what they said of its lines.
 * @param {Diff} diff
 * @param {Store} store
 */
export function remarksCard(diff, store) {
  const steppers = Object.entries(REMARK_KINDS).flatMap(([kind, noun]) => {
    const rows = diff.data.remarks.flatMap((it) => (it.kind === kind ? (it.row ?? []) : []));
    const next = () => stepThrough(store, rows, 1);
    return rows.length > 0 ? link(plural(rows.length, noun), next, "Go to the next") : [];
  });
  return element(
    "section",
    { className: "card", ariaLabel: "Remarks" },
    element("h2", {}, "Remarks", element("span", "figures", ...steppers)),
    diff.data.remarks.length === 0 && element("p", "muted", "The passes had nothing to say."),
    ...(diff.remarks.get(null) ?? []).map(paragraph),
  );
}

/** @param {Remark} remark */
function paragraph({ pass, kind, message }) {
  return element("p", `remark ${kind}`, element("b", {}, pass), " ", message);
}
