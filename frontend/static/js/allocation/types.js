/** What `GET /api/v1/comparisons/{id}/allocation` and the routes under it send. */

/**
 * `mirscope_report::allocation::AllocationReport`
 * @typedef {object} Report
 * @property {string} headline
 * @property {Counts} limits
 * @property {number} spill_floor
 * @property {Cost} mirscope
 * @property {Cost & {source: string, caveats: string[]} | null} llvm
 * @property {number[]} steps
 *
 * @typedef {{vgpr: number, agpr: number, sgpr: number}} Counts
 *
 * @typedef {object} Cost
 * @property {{spills: number, moves: number}} traffic
 * @property {number | null} occupancy
 * @property {Counts | null} used
 *
 * @typedef {object} Step
 * @property {number} waves
 * @property {Cost | null} mirscope
 * @property {number | null} spill_floor
 * @property {string | null} refusal
 */

/**
 * `mirscope_report::allocation::Placement`. Instructions and points are those of the version after.
 * @typedef {object} PlacementData
 * @property {string[]} name
 * @property {number[]} width
 * @property {number[]} first_stay
 * @property {Stays} stays
 * @property {{register: number, host: number, lane: number, share: keyof typeof SHARES}[]} guests
 * @property {Spill[]} spills
 *
 * @typedef {object} Stays
 * @property {number[]} lane
 * @property {number[]} count
 * @property {number[]} start
 * @property {number[]} end
 * @property {Place[]} place
 * @property {number[]} number
 * @property {Arrival[]} arrival
 * @property {([cause: Cause, instruction: number] | null)[]} reason
 *
 * @typedef {object} Spill
 * @property {number} register
 * @property {number} lanes how many
 * @property {"scratch" | "vgpr_lane" | "other_file"} refuge
 * @property {Cause} cause
 * @property {number} instruction
 *
 * @typedef {"vgpr" | "agpr" | "sgpr" | "vcc" | "scratch" | "vgpr_lane" | "constant"
 *   | "recomputed"} Place
 * @typedef {"start" | "split" | "spill" | "release" | "reload" | "remake"} Arrival
 * @typedef {"peak" | "full_class" | "fragmentation"} Cause
 */

export const CAUSES = {
  peak: { label: "Peak", meaning: "More is live than the budget holds." },
  full_class: {
    label: "Full class",
    meaning: "Its own register file is full, though the other has room.",
  },
  fragmentation: {
    label: "Fragmentation",
    meaning: "Registers are free, but not aligned, not adjacent or not for long enough.",
  },
};

export const SHARES = {
  copy: "As a copy, it shares the registers of ",
  low_half: "It is the low half of ",
  high_half: "It is the high half of ",
};

/** The colour of each place. */
export const TONES = {
  vgpr: "vgpr",
  agpr: "agpr",
  sgpr: "sgpr",
  vcc: "sgpr",
  scratch: "stack",
  vgpr_lane: "stack",
  constant: "other",
  recomputed: "other",
};

export const ARRIVALS = {
  start: { glyph: "", noun: "", verb: "in" },
  split: { glyph: "◆", noun: "split", verb: "moved to" },
  spill: { glyph: "▼", noun: "spill", verb: "spilled to" },
  release: { glyph: "", noun: "", verb: "only in" },
  reload: { glyph: "▲", noun: "reload", verb: "reloaded into" },
  remake: { glyph: "○", noun: "made again", verb: "made again in" },
};
