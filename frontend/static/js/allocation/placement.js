/** Look-ups in where the virtual registers went, along the rows of the comparison. */

import { ARRIVALS, CAUSES } from "./types.js";

/** @import { Diff } from "../compare/diff.js" */
/** @import { Span } from "../draw/numbers.js" */
/** @import { PlacementData } from "./types.js" */

export class Placement {
  #byName;
  #guests;

  /**
   * @param {PlacementData} data
   * @param {Diff} diff
   */
  constructor(data, diff) {
    this.data = data;
    this.diff = diff;
    this.stays = data.stays;
    this.#byName = new Map(data.name.map((name, register) => [name, register]));
    this.#guests = new Map(data.guests.map((guest) => [guest.register, guest]));
    /** @param {number} point */
    const position = (point) => diff.pointOf(1, point) / 2;
    /** Each stay's ends on the axis of rows. */
    this.start = Float64Array.from(data.stays.start, position);
    this.end = Float64Array.from(data.stays.end, position);
  }

  /** @param {string | null} name */
  registerNamed(name) {
    return this.#byName.get(name ?? "");
  }

  /** @param {number} register */
  guest(register) {
    return this.#guests.get(register);
  }

  /**
   * The indices of a register's stays, in the order of their starts.
   * @param {number} register
   */
  staysOf(register) {
    const [first, last] = this.spanOf(register);
    return Array.from({ length: last - first }, (_, offset) => first + offset);
  }

  /**
   * @param {number} register
   * @returns {Span}
   */
  spanOf(register) {
    return [this.data.first_stay[register], this.data.first_stay[register + 1]];
  }

  /**
   * Whether a stay lasts into a row or out of it.
   * @param {number} stay
   * @param {number} row
   */
  touches(stay, row) {
    return this.start[stay] < row + 1 && this.end[stay] > row;
  }

  /**
   * The virtual registers that a physical one holds at a row, each with its stay.
   * @param {string} name such as "$vgpr4"
   * @param {number} row
   */
  holders(name, row) {
    const [, file, number] = /^\$([vas]gpr)(\d+)$/.exec(name) ?? [];
    const { place, number: first, count } = this.stays;
    const found = [];
    for (let register = 0, stay = 0; stay < place.length; stay++) {
      while (this.data.first_stay[register + 1] <= stay) register++;
      const covers = first[stay] <= +number && +number < first[stay] + count[stay];
      if (covers && place[stay] === file && this.touches(stay, row)) found.push({ register, stay });
    }
    return found;
  }

  /**
   * Where a register is, if that is one run of registers for all its life.
   * @param {number} register
   */
  home(register) {
    return this.jointName(this.staysOf(register));
  }

  /**
   * One name for some stays of a register, if they are one or lie side by side in registers.
   * @param {number[]} stays
   */
  jointName(stays) {
    const { lane, number, place } = this.stays;
    const [first] = stays;
    if (stays.length === 1) return this.placeName(first);
    if (stays.length === 0 || !place[first].endsWith("gpr")) return null;
    const base = number[first] - lane[first];
    let [low, high] = [lane[first], 0];
    for (const stay of stays) {
      if (place[stay] !== place[first] || number[stay] - lane[stay] !== base) return null;
      low = Math.min(low, lane[stay]);
      high = Math.max(high, lane[stay] + this.stays.count[stay]);
    }
    return run(place[first][0], base + low, high - low);
  }

  /**
   * "v[4:7]", "%stack.3"
   * @param {number} stay
   */
  placeName(stay) {
    const [place, number] = [this.stays.place[stay], this.stays.number[stay]];
    if (place.endsWith("gpr")) return run(place[0], number, this.stays.count[stay]);
    if (place === "vcc") return this.stays.count[stay] > 1 ? "vcc" : ["vcc_lo", "vcc_hi"][number];
    if (place === "scratch") return `%stack.${number}`;
    if (place === "vgpr_lane") return `VGPR lane ${number}`;
    return place === "constant" ? `the constant ${number}` : "recomputed";
  }

  /**
   * "sub4 reloaded into v7"
   * @param {number} register
   * @param {number} stay
   */
  describe(register, stay) {
    const [lane, count] = [this.stays.lane[stay], this.stays.count[stay]];
    const lanes = count > 1 ? `sub${lane}–${lane + count - 1} ` : `sub${lane} `;
    const subject = count < this.data.width[register] ? lanes : "";
    const place = this.stays.place[stay];
    if (place === "constant") return `${subject}in no register, as it is ${this.placeName(stay)}`;
    if (place === "recomputed") return `${subject}in no register, as it can be computed again`;
    return `${subject}${ARRIVALS[this.stays.arrival[stay]].verb} ${this.placeName(stay)}`;
  }

  /**
   * Why a stay is out of its own file, and the row that had no room for it.
   * @param {number} stay
   */
  reasonOf(stay) {
    const reason = this.stays.reason[stay];
    return reason && { ...CAUSES[reason[0]], row: this.diff.rowOf(1, reason[1]) };
  }
}

/**
 * @param {string} prefix
 * @param {number} first
 * @param {number} count
 */
function run(prefix, first, count) {
  return count > 1 ? `${prefix}[${first}:${first + count - 1}]` : prefix + first;
}
