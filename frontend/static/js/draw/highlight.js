/** Colours a line of MIR and makes its registers and blocks into things to click. */

import { element } from "./dom.js";

const NAME = String.raw`(?:"[^"]*"|[\w.$-]+)`;
const TOKEN = new RegExp(
  [
    String.raw`(?<noise>(?: ::|;) .*|/\*.*?\*/|(?:renamable |,? implicit \$(?:exec|mode)\b|,? debug-location !\d+))`,
    `(?<quoted>"[^"]*"|[@&]${NAME}|%(?:ir|ir-block|subreg|const|jump-table)\\.${NAME})`,
    String.raw`(?<block>%bb\.\d+)`,
    String.raw`(?<register>%(?:fixed-)?stack\.\d+|%[\w-]+|\$\w+)(?<suffix>\.[\w.]+)?(?<type>:\w+)?`,
    String.raw`(?<flag>\b(?:killed|dead|undef|early-clobber)\b)`,
    String.raw`(?<quiet>\b(?:implicit(?:-def)?|internal|nofpexcept|nsw|nuw|exact|disjoint|contract)\b)`,
    String.raw`(?<opcode>\b[A-Z]\w+)`,
  ].join("|"),
  "g",
);
/** What compact text leaves out, as nearly every instruction has it. */
const ROUTINE = /^(?:renamable|,? implicit|,? debug-location)/;
const TUPLE = /^\$([a-z]+)(\d+)(?:_\1\d+)*_\1(\d+)$/;

/**
 * @param {string} text
 * @param {boolean} compact whether to fold tuples and leave out routine operands
 * @param {(name: string) => string | null} toneOf a register's colour, or null if it is not tracked
 * @returns {(Node | string)[]} registers carry `data-register`, and blocks `data-block`
 */
export function highlight(text, compact, toneOf) {
  /** @type {(Node | string)[]} */
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(TOKEN)) {
    const [token] = match;
    const { noise, block, register, suffix, type, flag, quiet, opcode } = match.groups ?? {};
    parts.push(text.slice(done, match.index));
    done = match.index + token.length;
    if (register) {
      const name = foldTuple(register);
      const tone = toneOf(name);
      const node = element("span", tone ?? "quiet", (compact ? name : register) + (suffix ?? ""));
      if (tone) node.dataset.register = name;
      parts.push(node);
      if (type) parts.push(element("span", "quiet", type));
    } else if (block) {
      const node = element("span", {}, token);
      node.dataset.block = token.slice(1);
      parts.push(node);
    } else if (noise || quiet) {
      if (!(compact && noise && ROUTINE.test(noise))) parts.push(element("span", "quiet", token));
    } else if (flag || opcode) {
      parts.push(element("span", flag ? "flag" : "opcode", token));
    } else {
      parts.push(token);
    }
  }
  parts.push(text.slice(done));
  return parts;
}

/**
 * The registers that a line names, in order, as `highlight` names them.
 * @param {string} text
 */
export function registersIn(text) {
  const names = [...text.matchAll(TOKEN)].flatMap((match) => match.groups?.register ?? []);
  return names.map(foldTuple);
}

/** @param {string} text an instruction */
export function opcodeOf(text) {
  return [...text.matchAll(TOKEN)].find((match) => match.groups?.opcode)?.[0];
}

/**
 * Writes `$vgpr4_vgpr5_vgpr6` as `$vgpr[4:6]`.
 * @param {string} name
 */
export function foldTuple(name) {
  return name.replace(TUPLE, "$$$1[$2:$3]");
}
