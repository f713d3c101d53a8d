/**
 * One function's entry in `analyze --format json`, as far as the explorer reads it.
 * @typedef {object} Summary
 * @property {{sgpr: number, vgpr: number, agpr: number} | null} peak null for another target
 */

export {};
