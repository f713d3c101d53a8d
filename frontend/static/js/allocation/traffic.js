/** The table of mirscope's traffic beside the floor and LLVM's, and the way to name LLVM's. */

import { request } from "../api.js";
import { Launcher, otherVersionForm } from "../compare/actions.js";
import { element, fill, link } from "../draw/dom.js";

/** @import { Child } from "../draw/dom.js" */
/** @import { Context } from "./index.js" */
/** @import { Cost, Report } from "./types.js" */

const FILES = /** @type {const} */ (["vgpr", "agpr", "sgpr"]);

/**
 * The option `llvm` names a comparison of LLVM's allocation with ours, and not the upload that it
 * is in. So a shared link shows that one function and no other.
 * @param {Context} context
 * @param {Report} own the report without that option
 * @param {(report: Report) => void} onShow
 */
export function trafficSection({ path, diff, store }, own, onShow) {
  const [table, source] = [element("div"), element("div", "llvm-source")];
  const launcher = new Launcher();
  /** @param {string} id */
  const beside = (id) => request(`${path}/allocation?${new URLSearchParams({ beside: id })}`);

  let shown = "";
  /**
   * @param {Report} report
   * @param {string} id
   */
  const show = (report, id) => {
    shown = id;
    onShow(report);
    fill(table, costTable(report));
    const { llvm } = report;
    fill(
      source,
      llvm &&
        element(
          "p",
          "muted",
          `LLVM's is from ${llvm.source}. `,
          ...llvm.caveats.map((caveat) => `${caveat} `),
          id !== "" && element("a", { href: `/c/${encodeURIComponent(id)}` }, "Compare their code"),
          id !== "" && " · ",
          id !== "" && link("Remove", () => store.setOption("llvm", "")),
        ),
      id === "" &&
        element(
          "details",
          { open: !llvm },
          element("summary", {}, llvm ? "Use another" : "Put LLVM's allocation beside it"),
          form,
        ),
    );
  };
  const form = otherVersionForm("Link of LLVM's allocation", "Add", (choose) =>
    launcher.attempt("Measuring", async () => {
      const pair = { before: await choose(), after: { upload: diff.data.result } };
      const { id } = await request("/api/v1/comparisons", pair);
      const report = await beside(id);
      return () => {
        show(report, id);
        store.setOption("llvm", id);
      };
    }),
  );
  const follow = () => {
    const id = store.state.options.llvm ?? "";
    if (id === shown) return;
    shown = id;
    launcher.attempt("Measuring", async () => {
      const report = id === "" ? own : await beside(id);
      return () => show(report, id);
    });
  };
  show(own, "");
  follow();
  store.watch(["options"], follow);

  return element(
    "section",
    { ariaLabel: "Traffic" },
    element("h2", {}, "Whose spills are they?"),
    table,
    element(
      "p",
      "muted",
      "Traffic is in dwords, times ten for each loop around them: an estimate, not GPU time. ",
      "The floor counts only what the worst point has no room for. mirscope's allocation is not in your build.",
    ),
    source,
    launcher.status,
  );
}

/** @param {Report} report */
function costTable({ mirscope, llvm, spill_floor, limits }) {
  const most = Math.max(mirscope.traffic.spills, llvm?.traffic.spills ?? 0, spill_floor, 1);
  const files = FILES.filter((file) => mirscope.used?.[file] || llvm?.used?.[file]);
  /** @param {number | null | undefined} figure */
  const cell = (figure) => element("td", "number", figure?.toLocaleString("en") ?? "");
  /** @type {(whose: string, kind: string, spills: number, rest: Child[]) => HTMLElement} */
  const row = (whose, kind, spills, rest) => {
    const bar = element("i", kind);
    bar.style.width = `${(100 * spills) / most}%`;
    const head = element("th", { scope: "row" }, whose);
    return element("tr", {}, head, cell(spills), element("td", "bar", bar), ...rest);
  };
  /** @param {Cost} cost */
  const others = ({ traffic, occupancy, used }) =>
    [traffic.moves, occupancy, ...files.map((file) => used?.[file])].map(cell);
  const titles = ["Moves", "Waves", ...files.map((file) => `${file.toUpperCase()}s`)];
  const budget = files.map((file) =>
    element("td", { className: "number muted", title: "mirscope's budget" }, `of ${limits[file]}`),
  );
  return element(
    "table",
    { className: "traffic", ariaLabel: "Traffic of each allocation" },
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        element("td"),
        element("th", { colSpan: 2 }, "Spill traffic"),
        ...titles.map((title) => element("th", "number", title)),
      ),
    ),
    element(
      "tbody",
      {},
      llvm && row("LLVM's", "llvm", llvm.traffic.spills, others(llvm)),
      row("mirscope's", "ours", mirscope.traffic.spills, others(mirscope)),
      row("Floor", "floor", spill_floor, [cell(null), cell(null), ...budget]),
    ),
  );
}
