/** A layout report from the API, and what can be said about one of its elements. */

/** @typedef {"A" | "B" | "C" | "D" | "K"} MatrixName */
/**
 * @typedef {object} Placement
 * @property {number} block
 * @property {number} row
 * @property {number} column
 * @property {number} lane
 * @property {number} register
 * @property {number} bit
 * @property {boolean} [negated]
 * @property {boolean} [absolute]
 */
/**
 * @typedef {object} Layout
 * @property {MatrixName} matrix
 * @property {string | null} element
 * @property {number} blocks
 * @property {number} rows
 * @property {number} columns
 * @property {number} registers
 * @property {number} bits
 * @property {Placement[]} placements
 * @property {string[]} notes
 */
/**
 * @typedef {object} Report
 * @property {string} gpu
 * @property {number} wave
 * @property {string} mnemonic
 * @property {string} description
 * @property {number | null} cycles
 * @property {string[]} fields the modifiers that the instruction has
 * @property {Layout[]} matrices
 * @property {string[]} problems
 * @property {string} basis
 */
/** @typedef {{matrix: MatrixName, block: number, row: number, column: number}} Cell */
/**
 * An operand's registers are `prefix` and a number from `first` up: "a" and 16, or "%7.sub" and 0.
 * @typedef {{prefix: string, first: number}} Operand
 */
/** @typedef {Partial<Record<MatrixName, Operand | null>>} Operands null stands for a constant */

/**
 * The placements of `layout` that are `cell`, or that go into it if it is an element of D.
 * @param {Layout} layout
 * @param {Cell} cell
 */
export function related(layout, cell) {
  const sparse = ["A", "K"];
  const isSame =
    layout.matrix === cell.matrix ||
    (sparse.includes(layout.matrix) && sparse.includes(cell.matrix));
  if (!isSame && cell.matrix !== "D") return [];
  const anyColumn = !isSame && sparse.includes(layout.matrix);
  const anyRow = !isSame && layout.matrix === "B";
  return layout.placements.filter(
    ({ block, row, column }) =>
      block === cell.block && (anyRow || row === cell.row) && (anyColumn || column === cell.column),
  );
}

/**
 * @param {Operand | null | undefined} operand
 * @param {number} register
 */
export function registerName(operand, register) {
  return operand ? `${operand.prefix}${operand.first + register}` : `r${register}`;
}

/**
 * Where `cell` is and, for an element of D, where its inputs are. One string for each line.
 * @param {Report} report
 * @param {Operands} operands
 * @param {Cell} cell
 */
export function describe({ matrices }, operands, cell) {
  const own = matrices.find((layout) => layout.matrix === cell.matrix);
  const places = own ? related(own, cell) : [];
  if (!own || places.length === 0) return [];
  const { row, column } = cell;
  const [{ bit, negated, absolute }] = places;
  const isSparse = matrices.some((layout) => layout.matrix === "K");
  const first = column - (column % 4);
  const group = `columns ${first} to ${first + 3}`;
  const block = own.blocks > 1 ? ` of block ${cell.block}` : "";
  const lines = [
    `${cell.matrix}[${row}][${column}]${block} is ${whereabouts(own, places, operands)}` +
      `${operands[own.matrix] === null ? "" : `, bits ${bit + own.bits - 1}:${bit}`}.` +
      (absolute ? " Its absolute value is used." : "") +
      (negated ? " It is negated." : ""),
  ];
  if (isSparse && cell.matrix === "A") {
    lines.push(`Those bits hold the two elements of ${group} that the index K picks.`);
  } else if (cell.matrix === "K") {
    lines.push(`Those bits are two indices, which pick the elements of ${group} that A holds.`);
  } else if (cell.matrix === "D") {
    const inputs = matrices
      .filter((layout) => layout !== own)
      .map((layout) => `${layout.matrix} ${whereabouts(layout, related(layout, cell), operands)}`);
    const addend = `${isSparse ? "its old value" : `C[${row}][${column}]`}`;
    lines.push(`It is ${addend} + Σ A[${row}][k] × B[k][${column}], with ${inputs.join("; ")}.`);
  }
  return lines;
}

/**
 * @param {Layout} layout
 * @param {Placement[]} places
 * @param {Operands} operands
 */
function whereabouts(layout, places, operands) {
  const operand = operands[layout.matrix];
  if (operand === null) return "a constant";
  const first = Math.min(...places.map((each) => each.register));
  const last = Math.max(
    ...places.map((each) => each.register + ((each.bit + layout.bits - 1) >> 5)),
  );
  const registers = [...new Set([first, last])].map((each) => registerName(operand, each));
  const lanes = [...new Set(places.map((each) => each.lane))].sort((a, b) => a - b);
  return `in ${registers.join(" to ")}, lane${lanes.length > 1 ? "s" : ""} ${lanes.join(", ")}`;
}
