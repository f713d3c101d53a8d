/** The side panel's card for the selected register: where it went, or what it holds. */

import { element, fill, link } from "../draw/dom.js";
import { clamp } from "../draw/numbers.js";
import { lineLink } from "../explorer/register-card.js";
import { SHARES } from "./types.js";

/** @import { Child } from "../draw/dom.js" */
/** @import { Context } from "./index.js" */
/** @import { Placement } from "./placement.js" */

const MOST_LISTED = 10;

/**
 * @param {Context} context
 * @param {Placement} placement
 */
export function placementCard({ diff, store, versions }, placement) {
  const card = element("section", { className: "card stays", ariaLabel: "Selected register" });
  const { name } = placement.data;
  /** @param {number} row */
  const line = (row) => lineLink(diff.models[1], store, Math.min(Math.floor(row), diff.length - 1));
  /** @param {number} register */
  const pick = (register) =>
    link(name[register], () => versions[0].set({ register: name[register] }));

  /**
   * Lists the stays nearest to the selected row.
   * @param {number} register
   * @returns {Child[]}
   */
  const whereItWent = (register) => {
    const guest = placement.guest(register);
    if (guest) {
      const from = guest.lane > 0 ? `, from sub${guest.lane}` : "";
      return [element("p", {}, SHARES[guest.share], pick(guest.host), `${from}.`)];
    }
    const all = placement.staysOf(register);
    if (all.length === 0) return [element("p", {}, "It never needs a register.")];
    const next = all.findLastIndex((stay) => placement.start[stay] < (store.state.at ?? 0)) + 1;
    const first = clamp(next - MOST_LISTED / 2, 0, all.length - MOST_LISTED);
    const entries = all.slice(first, first + MOST_LISTED).flatMap((stay) => {
      const reason = placement.reasonOf(stay);
      const why =
        reason &&
        element(
          "span",
          { className: "muted", title: reason.meaning },
          ` · ${reason.label} at `,
          line(reason.row),
        );
      return [
        element("dt", {}, line(placement.start[stay])),
        element("dd", {}, placement.describe(register, stay), why),
      ];
    });
    const part = `${first + 1}–${first + MOST_LISTED} of ${all.length} places, around the selected line.`;
    return [element("dl", {}, ...entries), all.length > MOST_LISTED && element("p", "muted", part)];
  };

  /**
   * @param {string[]} physical
   * @param {number} row
   */
  const whatItHolds = (physical, row) => {
    const held = new Map(
      physical.flatMap((each) => placement.holders(each, row)).map((it) => [it.stay, it.register]),
    );
    const entries = [...held]
      .slice(0, MOST_LISTED)
      .flatMap(([stay, register]) => [
        element("dt", {}, pick(register)),
        element("dd", {}, placement.describe(register, stay)),
      ]);
    return held.size > 0
      ? element("dl", {}, ...entries)
      : element("p", "muted", "No virtual register.");
  };

  const show = () => {
    const [before, after] = versions.map((version) => version.state.register);
    const [register, { at }] = [placement.registerNamed(before), store.state];
    const model = diff.models[1];
    const physical = model.resolve(after).map((each) => model.registers.name[each]);
    card.hidden = false;
    if (register !== undefined) {
      fill(card, element("h2", {}, `Where ${before} went`), ...whereItWent(register));
    } else if (at !== null && physical.some((each) => each.includes("gpr"))) {
      const title = `What ${model.nameOf(model.resolve(after))} holds at line ${model.lineOf(at)}`;
      fill(card, element("h2", {}, title), whatItHolds(physical, at));
    } else {
      card.hidden = true;
    }
  };
  show();
  store.watch(["register", "at"], show);
  return card;
}
