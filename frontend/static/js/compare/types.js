/**
 * What `GET /api/v1/comparisons/{id}` sends: `mirscope_report::comparison::Comparison`.
 *
 * A row holds a line of either version or of both. Pairs are [before, after].
 */

/** @import { Chart } from "../draw/painter.js" */

/**
 * @typedef {object} Comparison
 * @property {[string, string]} files
 * @property {Recipe | null} recipe the passes that made the version after, if any did
 * @property {string | null} result the version after as an upload, if passes made it
 * @property {string} headline
 * @property {string[]} caveats
 * @property {Record<Change | "moved" | "blocks", number>} counts
 * @property {Difference[]} differences
 * @property {Remark[]} remarks in the order of their rows
 * @property {[string, string][]} renamed
 * @property {Rows} rows
 * @property {Chart} chart
 *
 * @typedef {object} Rows
 * @property {(number | null)[][]} lines for each side, each row's instruction or block
 * @property {number[]} labels the rows that hold a block
 * @property {Change[]} change
 * @property {[from: number, to: number][]} moves
 * @property {[row: number, start: number, end: number][][]} marks for each side
 *
 * @typedef {"same" | "reassigned" | "changed" | "removed" | "added"} Change
 *
 * @typedef {object} Difference
 * @property {string} label
 * @property {number | null} before
 * @property {number | null} after
 * @property {"better" | "same" | "worse" | null} verdict
 *
 * @typedef {object} Remark
 * @property {number | null} row null if it is about the whole function
 * @property {string} pass
 * @property {"changed" | "missed" | "note"} kind
 * @property {string} message
 *
 * @typedef {{passes: string[]} & Record<string, unknown>} Recipe
 */

/**
 * An entry of `GET /api/v1/passes`.
 * @typedef {object} Pass
 * @property {string} name
 * @property {string} summary
 * @property {{name: string, label: string, default: string}[]} settings
 * @property {boolean} [suits] whether the function is at the stage that the pass works on
 */

export const SIDES = [0, 1];
export const SIDE_NAMES = ["Before", "After"];
