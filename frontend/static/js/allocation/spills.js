/** The list of what left its register file, each with its reason. */

import { element, link, plural } from "../draw/dom.js";
import { VirtualList } from "../draw/virtual-list.js";
import { CAUSES } from "./types.js";

/** @import { Context } from "./index.js" */
/** @import { Placement } from "./placement.js" */
/** @import { Spill } from "./types.js" */

const ROW_HEIGHT = 20;
const GRAVEST_FIRST = ["scratch", "vgpr_lane", "other_file"];

/**
 * @param {Context} context
 * @param {Placement} placement
 */
export function spillList({ diff, store, versions }, placement) {
  const { name, width } = placement.data;
  const title = element("h2", {}, "Why each register left its file");
  const spills = placement.data.spills.toSorted(
    (a, b) => GRAVEST_FIRST.indexOf(a.refuge) - GRAVEST_FIRST.indexOf(b.refuge),
  );
  if (spills.length === 0) {
    return element("section", {}, title, element("p", "muted", "No register left its file."));
  }

  /** @param {Spill} spill */
  const render = ({ register, lanes, refuge, cause, instruction }) => {
    const row = diff.rowOf(1, instruction);
    /** @param {string} view */
    const open = (view) => () => {
      store.jump(row, { view });
      versions[0].set({ register: name[register] });
    };
    const some = lanes < width[register] ? `${lanes} of ${width[register]}` : `${lanes}`;
    const otherFile = diff.models[0].toneOf(name[register]) === "agpr" ? "vgpr" : "agpr";
    const [tone, place] = {
      scratch: ["stack", "scratch"],
      vgpr_lane: ["stack", "VGPR lanes"],
      other_file: [otherFile, `${otherFile.toUpperCase()}s`],
    }[refuge];
    return element(
      "div",
      "spill-row",
      link(name[register], open("placement"), "See where it went"),
      element("span", {}, some),
      element("span", tone, place),
      element("span", { title: CAUSES[cause].meaning }, CAUSES[cause].label),
      link(`${diff.models[1].lineOf(row)}`, open("code"), diff.models[1].data.code.text[row]),
    );
  };
  const list = new VirtualList("Spills", ROW_HEIGHT, (index) => render(spills[index]));
  list.reset(spills.length);

  const byCause = Object.groupBy(spills, (spill) => spill.cause);
  const causes = Object.entries(byCause).map(([, own]) => {
    const { label, meaning } = CAUSES[own[0].cause];
    return element("p", {}, element("b", {}, `${label}, ${plural(own.length, "time")}. `), meaning);
  });
  const titles = ["Register", "Lanes", "Went to", "Reason", "At line"];
  return element(
    "section",
    { ariaLabel: "Reasons" },
    title,
    ...causes,
    element("div", "spill-row titles", ...titles.map((text) => element("span", {}, text))),
    list.element,
  );
}
