/** Colours a line of MIR or assembly and makes its registers and blocks into things to click. */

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
const ASSEMBLY_TOKEN =
  /(?<opcode>^\w+|v_dual_\w+)|(?<register>\b(?:[vsa](?:\d+\b|\[\d+:\d+\])|vcc(?:_lo|_hi)?\b|m0\b)|%\w+)(?<suffix>\.[lh])?/g;
const SHORT_NAME = /^([vsa])(?=[\d[])/;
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
  for (const match of tokensOf(text)) {
    const [token] = match;
    const { noise, block, register, suffix, type, flag, quiet, opcode } = match.groups ?? {};
    parts.push(text.slice(done, match.index));
    done = match.index + token.length;
    if (register) {
      const name = nameOf(register);
      const tone = toneOf(name);
      const node = element(
        "span",
        tone ?? "quiet",
        (compact ? foldTuple(register) : register) + (suffix ?? ""),
      );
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
  const names = [...tokensOf(text)].flatMap((match) => match.groups?.register ?? []);
  return names.map(nameOf);
}

/** @param {string} text an instruction */
export function opcodeOf(text) {
  return [...tokensOf(text)].find((match) => match.groups?.opcode)?.[0];
}

/**
 * Writes `$vgpr4_vgpr5_vgpr6` as `$vgpr[4:6]`.
 * @param {string} name
 */
export function foldTuple(name) {
  return name.replace(TUPLE, "$$$1[$2:$3]");
}

/**
 * A mnemonic is in lower case and has an underscore, unlike any word that starts a line of MIR.
 * @param {string} text
 */
function tokensOf(text) {
  return text.matchAll(/^[a-z]+_|^exp/.test(text) ? ASSEMBLY_TOKEN : TOKEN);
}

/**
 * Assembly's `v[4:6]` is `$vgpr[4:6]`, as MIR's tuple is.
 * @param {string} register
 */
function nameOf(register) {
  return /^[$%]/.test(register) ? foldTuple(register) : `$${register.replace(SHORT_NAME, "$1gpr")}`;
}
