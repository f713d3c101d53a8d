/** The Findings tab: everything that is wrong with the function, each a link to its place. */

import { element, link, plural } from "../../draw/dom.js";
import { highlight } from "../../draw/highlight.js";

/** @import { Note } from "../types.js" */
/** @import { Page, View } from "./index.js" */

const MOST_SHOWN = 500;
const WORST_FIRST = ["error", "warning", "note"];

/** @type {View} */
export const findingsView = {
  id: "findings",
  label: "Findings",
  applies: (model) => model.data.notes.length > 0,
  badge({ data: { notes } }) {
    const worst = WORST_FIRST.find((level) => notes.some(({ severity }) => severity === level));
    return element("span", `badge ${worst}`, `${notes.length}`);
  },
  create(page) {
    const notes = page.model.data.notes.toSorted(
      (a, b) => WORST_FIRST.indexOf(a.severity) - WORST_FIRST.indexOf(b.severity),
    );
    const rest = notes.length - MOST_SHOWN;
    return element(
      "div",
      "view findings",
      ...notes.slice(0, MOST_SHOWN).map((note) => finding(page, note)),
      rest > 0 &&
        element("p", "muted", `${plural(rest, "more is", "more are")} marked in the code.`),
    );
  },
};

/**
 * @param {Page} page
 * @param {Note} note
 */
function finding({ model, store }, note) {
  /**
   * @param {string} label
   * @param {number} line
   */
  const place = (label, line) =>
    link(label, () => store.jump(model.instructionNear(line), { view: "pressure" }));
  /** @param {number} line */
  const quote = (line) => {
    const instruction = model.instructionNear(line);
    const own = line === note.line ? note.text : null;
    const text = model.lineOf(instruction) === line ? model.data.code.text[instruction] : own;
    return text !== null && element("code", "mir", ...highlight(text, false, model.toneOf));
  };
  return element(
    "article",
    "finding",
    element("span", `badge ${note.severity}`, note.severity),
    element("p", {}, place(`Line ${note.line}:${note.column}`, note.line), ` ${note.message}`),
    quote(note.line),
    ...(note.related ?? []).flatMap(({ message, line }) => [
      element("p", {}, place(`Line ${line}`, line), ` ${message}`),
      quote(line),
    ]),
  );
}
