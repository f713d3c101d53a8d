/** Fetches the figures of each pass over a function, and puts their page together. */

import { Launcher } from "../compare/actions.js";
import { byId, closest, element, fill } from "../draw/dom.js";
import { historyChart } from "../history/chart.js";
import { addressOf, fetchHistory, passesRoute, stepAt } from "../history/data.js";
import { passTable } from "../history/table.js";
import { attachShare } from "../sharing/share.js";

const root = byId("history");
fetchHistory(root.dataset).then(open, (error) =>
  fill(byId("status"), element("span", "notice error", error.message)),
);

/** @param {import("../history/data.js").History} data */
function open(data) {
  const { headline, caveats, steps, largest_jump: jump } = data;
  const showsAll = /** @type {HTMLInputElement} */ (byId("unchanged"));
  const { table, rows } = passTable(data);
  const chart = historyChart(data, choose, visit);
  let chosen = stepAt(data, root.dataset) || (jump ?? 0);

  /** @param {number} step */
  function visit(step) {
    location.assign(addressOf(data, step > 0 && steps[step].changed ? "step" : "fn", step));
  }
  /** @param {number} step */
  function choose(step) {
    chosen = step;
    rows.forEach((row, index) => {
      row.hidden = !(showsAll.checked || steps[index].changed || index === step);
      row.ariaCurrent = `${index === step}`;
    });
    rows[step].scrollIntoView({ block: "nearest" });
    chart.show(step);
  }

  byId("status").hidden = true;
  root.hidden = false;
  const toJump =
    jump !== null && element("a", { href: addressOf(data, "step", jump) }, "See the jump");
  fill(
    byId("answer"),
    element("p", "lead", headline, " ", toJump),
    caveats.length > 0 && element("p", "caveats", caveats.join(" ")),
    ...offerAllocation(data),
  );
  byId("chart").replaceWith(chart.element);
  fill(byId("passes"), table);
  choose(chosen);

  showsAll.onchange = () => choose(chosen);
  rows.forEach((row, step) => {
    row.onclick = () => choose(step);
  });
  const updateUrl = () => history.replaceState(null, "", addressOf(data, "passes", chosen));
  addEventListener("pagehide", updateUrl);
  attachShare(() => {
    updateUrl();
    return { name: "passes" };
  });
  addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || closest(event, "dialog, button")) return;
    const listed = [...rows.keys()].filter((step) => !rows[step].hidden);
    const direction = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (direction) {
      event.preventDefault();
      choose(listed[listed.indexOf(chosen) + direction] ?? chosen);
    } else if (event.key === "Enter" && !document.activeElement?.matches("a, button")) {
      visit(chosen);
    }
  });
}

/** @param {import("../history/data.js").History} data */
function offerAllocation(data) {
  const step = data.before_allocation;
  if (step === null) return [];
  const launcher = new Launcher();
  const button = element("button", { type: "button" }, "Compare LLVM's allocation with mirscope's");
  button.title = `Runs regalloc on the code after ${data.steps[step].pass}, as LLVM's allocator got it`;
  button.onclick = () =>
    launcher.run(passesRoute(data, root.dataset, step), { passes: ["regalloc"] });
  return [element("p", "allocate", button), launcher.status];
}
