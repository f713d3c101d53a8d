/** What each loop costs, in a table that sorts by any column. */

import { element, fill, link, plural } from "../../draw/dom.js";

/** @import { Loop } from "../types.js" */
/** @import { Page } from "./index.js" */

/**
 * @typedef {object} Column
 * @property {string} label
 * @property {string} hint
 * @property {string} [tone]
 * @property {(loop: Loop) => number} of
 * @property {(loop: Loop) => string} [detail]
 */

/** A function can have thousands of loops. Sorting brings any of them to the top. */
const MOST_ROWS = 300;

/** @type {Column[]} */
const COSTS = [
  {
    label: "Spills",
    hint: "Stores to scratch memory, and of SGPRs to the lanes of a VGPR",
    tone: "stack",
    of: ({ totals }) => totals.spills + totals.sgpr_spills,
    detail: ({ totals }) =>
      `${plural(totals.spilled_dwords, "dword")} to scratch, ${plural(totals.sgpr_spills, "SGPR spill")}`,
  },
  {
    label: "Reloads",
    hint: "Loads of what was spilled",
    tone: "stack",
    of: ({ totals }) => totals.reloads + totals.sgpr_reloads,
    detail: ({ totals }) =>
      `${plural(totals.reloaded_dwords, "dword")} from scratch, ${plural(totals.sgpr_reloads, "SGPR reload")}`,
  },
  {
    label: "Moves",
    hint: "Copies between vector registers",
    of: ({ totals }) => totals.moves,
    detail: ({ totals }) => plural(totals.moved_dwords, "dword"),
  },
  { label: "Matrix", hint: "MFMA and WMMA instructions", of: ({ totals }) => totals.matrix },
  {
    label: "Nops",
    hint: "S_NOP and V_NOP",
    of: ({ totals }) => totals.nops,
    detail: ({ totals }) => plural(totals.nop_wait_states, "wait state"),
  },
];

/** @param {Page} page */
export function loopTable({ model, store }) {
  const { loops, blocks, pressure, summary } = model.data;
  if (loops.length === 0) return element("div", "loops muted", "This function has no loops.");

  const estimated = new Map(loops.map((loop, index) => [loop, summary.loops[index]]));
  /** @type {Column[]} */
  const estimates = [
    {
      label: "Cycles*",
      hint: "The cycles for which its matrix instructions occupy the matrix unit",
      of: (loop) => estimated.get(loop)?.matrix_cycles ?? Number.NaN,
    },
    {
      label: "Overhead %*",
      hint: "The share of its instructions that are moves or nops",
      of: (loop) => Math.round(100 * (estimated.get(loop)?.move_and_nop_share ?? Number.NaN)),
    },
  ];
  /** @type {Column[]} */
  const columns = [
    { label: "Size", hint: "Instructions", of: (loop) => loop.totals.instructions },
    ...pressure.map(({ label, file }, series) => ({
      label,
      hint: "The peak in the loop",
      tone: file,
      of: (/** @type {Loop} */ loop) => loop.peak[series],
    })),
    ...(summary.gpu ? COSTS : []),
    ...(summary.accumulators.length > 0 ? estimates : []),
  ];

  /** @param {number} index */
  const row = (index) => {
    const loop = loops[index];
    const go = () => store.jump(loop.peak_at ?? blocks.start[loop.header]);
    const name = element("td", "mono", link(blocks.name[loop.header], go, "Select its peak"));
    name.style.paddingLeft = `${10 * loop.depth}px`;
    name.title = `Depth ${loop.depth}`;
    const cells = columns.map(({ of, tone = "", detail }) => {
      const className = `number ${of(loop) === 0 ? "muted" : tone}`;
      return element(
        "td",
        { className, title: detail?.(loop) ?? "" },
        Number.isNaN(of(loop)) ? "?" : `${of(loop)}`,
      );
    });
    const { at } = store.state;
    const ariaCurrent = at !== null && model.loopOf(at) === index ? "true" : null;
    return element("tr", { ariaCurrent }, name, ...cells);
  };

  const body = element("tbody");
  const headings = [{ label: "Loop", hint: "Its header block" }, ...columns].map(
    ({ label, hint }, index) => {
      const sort = link(label, () => store.setOption("loops", index > 0 ? label : ""), hint);
      return element("th", index > 0 ? "number" : "", sort);
    },
  );
  const show = () => {
    const column = columns.find(({ label }) => label === store.state.options.loops);
    const order = [...loops.keys()];
    if (column) order.sort((a, b) => column.of(loops[b]) - column.of(loops[a]));
    headings.forEach((heading, index) => {
      heading.ariaSort = column && columns[index - 1] === column ? "descending" : null;
    });
    fill(body, ...order.slice(0, MOST_ROWS).map(row));
  };
  show();
  store.watch(["at", "options"], show);

  const limit = `The first ${MOST_ROWS} of ${plural(loops.length, "loop")} in this order. `;
  return element(
    "div",
    "loops",
    element(
      "table",
      { ariaLabel: "Loops" },
      element("thead", {}, element("tr", {}, ...headings)),
      body,
    ),
    element(
      "p",
      "muted",
      loops.length > MOST_ROWS && limit,
      "Instructions are counted once as written, with those of inner loops. " +
        "Choose a loop to select its peak.",
      summary.accumulators.length > 0 &&
        " Matrix cycles, and the overhead of moves and nops, are static estimates (*), not GPU time.",
    ),
  );
}
