/**
 * What `GET /api/v1/uploads/{id}/functions/{index}` sends: `mirscope_report::explorer::Explorer`.
 *
 * Long tables are objects of columns. Instructions are numbered from 0 in source order, without
 * `DBG_*`. Point `2i` is just before instruction `i`, and `2i + 1` just after it. A lane mask has
 * one bit for each 32 bits of a register.
 */

/** @import { Chart } from "../draw/painter.js" */

/**
 * @typedef {object} Explorer
 * @property {Summary} summary
 * @property {{origin: string, wave_sizes: number[]} | null} target null unless the code is AMDGPU's
 * @property {[name: string, family: string][]} gpus those that can be chosen
 * @property {{occupancy: string, meters: Meter[]} | null} resources
 * @property {Code} code
 * @property {Series[]} pressure
 * @property {number | null} peak the instruction that the leading sentence is about
 * @property {Chart} chart
 * @property {Blocks} blocks
 * @property {Loop[]} loops outer before inner
 * @property {Graph} graph
 * @property {Registers} registers
 * @property {Note[]} notes in source order
 */

/**
 * The function's entry in `analyze --format json`, as far as the explorer reads it.
 * @typedef {object} Summary
 * @property {string} headline
 * @property {boolean} partial the text has only a part of the function
 * @property {string[]} caveats
 * @property {string | null} gpu
 * @property {number | null} wave_size
 * @property {object | null} used null unless the code is allocated
 * @property {object[]} accumulators
 * @property {{matrix_cycles: number | null, move_and_nop_share: number | null}[]} loops
 * @property {{is_dynamic: boolean, dynamic_bytes: number | null} | null} lds
 */

/**
 * @typedef {object} Meter
 * @property {string} label
 * @property {string} tone
 * @property {number} amount
 * @property {number} limit
 * @property {number | null} line the line that needs the most
 * @property {string[]} reasons
 */

/**
 * @typedef {object} Code
 * @property {string[]} text
 * @property {number[]} line in the uploaded file
 * @property {(number | null)[]} origin an index into `origins`; empty without debug info
 * @property {string[]} origins places in the program's source, such as "attention.py:42"
 * @property {number[]} bundled the members of bundles, without their heads
 * @property {number[]} spills
 * @property {number[]} reloads
 */

/**
 * @typedef {object} Series
 * @property {string} label
 * @property {File} file
 * @property {number[]} needed by each instruction
 * @property {number[]} after each instruction
 *
 * @typedef {"vgpr" | "agpr" | "sgpr" | "stack" | "other"} File
 */

/**
 * @typedef {object} Blocks
 * @property {string[]} name such as "bb.3"
 * @property {string[]} label the IR block's name, or ""
 * @property {number[]} line
 * @property {number[]} start first instructions, and then the number of instructions
 * @property {number[]} loop the innermost loop, or -1
 * @property {number[][]} successors
 */

/**
 * @typedef {object} Loop
 * @property {number} header
 * @property {number} parent or -1
 * @property {number} depth from 1
 * @property {number[]} peak one for each series
 * @property {number | null} peak_at
 * @property {Record<Total, number>} totals
 *
 * @typedef {"instructions" | "spills" | "reloads" | "sgpr_spills" | "sgpr_reloads" | "moves"
 *   | "matrix" | "nops" | "spilled_dwords" | "reloaded_dwords" | "moved_dwords"
 *   | "nop_wait_states"} Total
 */

/**
 * The control-flow graph, laid out in pixels at natural size.
 * @typedef {object} Graph
 * @property {[number, number]} size
 * @property {[number, number]} node the size of each block's box
 * @property {[number, number][]} corners the top left corner of each box
 * @property {{from: number, to: number, back: boolean, points: [number, number][]}[]} edges
 */

/**
 * Register `r` owns the accesses `first_access[r]..first_access[r + 1]`, and likewise the rest.
 * @typedef {object} Registers
 * @property {string[]} name
 * @property {number[]} shape an index into `shapes`
 * @property {Shape[]} shapes
 * @property {number[]} first_access
 * @property {{instruction: number[], lanes: number[], flags: number[]}} accesses
 * @property {number[]} first_segment
 * @property {{start: number[], end: number[], lanes: number[]}} segments
 * @property {number[]} first_holding
 * @property {{start: number[], end: number[]}} holdings where a register holds an accumulator
 *
 * @typedef {object} Shape
 * @property {"virtual" | "physical" | "stack"} kind
 * @property {File} file
 * @property {string} class
 * @property {number} width in 32-bit registers; 1 where it is unknown
 * @property {boolean} counted whether it adds to its file's pressure
 */

/**
 * A finding, or a line that could not be read.
 * @typedef {object} Note
 * @property {"error" | "warning" | "note"} severity
 * @property {string} message
 * @property {number} line
 * @property {number} column
 * @property {string | null} text the line, unless the listing has it already
 * @property {{message: string, line: number}[]} [related]
 */

/** The bits of `accesses.flags`. An access without `DEF` is a use. */
export const Access = { DEF: 1, LAST_USE: 2, DEAD: 4, EARLY_CLOBBER: 8, HALF: 16 };
