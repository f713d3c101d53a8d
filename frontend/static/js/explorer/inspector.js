/** The side panel's cards: the selected range, instruction and register. */

import { closest, element, fill, link, plural } from "../draw/dom.js";
import { highlight, registersIn } from "../draw/highlight.js";
import { lowerBound } from "../draw/numbers.js";
import { largest } from "../draw/painter.js";
import { nextUse, reachingDefs } from "./flow.js";
import { lineLink, registerCard } from "./register-card.js";

/** @import { Child } from "../draw/dom.js" */
/** @import { Span } from "../draw/numbers.js" */
/** @import { Model } from "./model.js" */
/** @import { Store } from "./state.js" */

const MOST_LINKS = 4;

/**
 * @param {Model} model
 * @param {Store} store
 */
export function inspector(model, store) {
  const cards = element("div", "cards");
  const show = () => {
    const { at, range, register } = store.state;
    const picked =
      register !== null && model.toneOf(register) && registerCard(model, store, register);
    fill(
      cards,
      range && rangeCard(model, store, range),
      at !== null && instructionCard(model, store, at),
      picked &&
        card("Selected register", picked.title, picked.body, () => store.set({ register: null })),
    );
  };
  show();
  store.watch(["at", "range", "register"], show);
  cards.addEventListener("click", (event) => {
    const name = closest(event, "[data-register]")?.dataset.register;
    if (name) store.toggleRegister(name);
  });
  return cards;
}

/**
 * @param {string} ariaLabel
 * @param {Child} title
 * @param {Child} body
 * @param {() => void} [onclick] lets go of the selection
 */
function card(ariaLabel, title, body, onclick) {
  const close = { className: "quiet close", ariaLabel: "Deselect", title: "Deselect (Esc)" };
  const heading = element(
    "h2",
    {},
    title,
    onclick && element("button", { ...close, onclick }, "✕"),
  );
  return element("section", { className: "card", ariaLabel }, heading, body);
}

/**
 * @param {Model} model
 * @param {Store} store
 * @param {number} instruction
 */
function instructionCard(model, store, instruction) {
  const place = [model.placeOf(instruction), model.originOf(instruction)].filter(Boolean);
  const title = element(
    "span",
    {},
    `Line ${model.lineOf(instruction)} `,
    element("span", "muted", place.join(" · ")),
  );
  const notes = model.data.notes.filter(({ line }) => line === model.lineOf(instruction));
  const text = highlight(model.data.code.text[instruction], true, model.toneOf);
  const body = element(
    "div",
    {},
    element("code", "mir", ...text),
    spillTrail(model, store, instruction),
    ...notes.map(({ severity, message }) => element("p", `notice ${severity}`, message)),
  );
  return card("Selected instruction", title, body);
}

/**
 * For a spill or a reload, links to the other end and to where the value was computed.
 * @param {Model} model
 * @param {Store} store
 * @param {number} instruction
 */
function spillTrail(model, store, instruction) {
  const { spills, reloads, text } = model.data.code;
  const isReload = reloads[lowerBound(reloads, instruction)] === instruction;
  if (!isReload && spills[lowerBound(spills, instruction)] !== instruction) return null;
  /**
   * The registers of the first operand of `at` that is a stack slot, or that is not.
   * @param {number} at
   * @param {boolean} onStack
   */
  const operand = (at, onStack) =>
    registersIn(text[at])
      .map((name) => model.resolve(name))
      .find(
        ([first]) => first !== undefined && (model.shapeOf(first).kind === "stack") === onStack,
      );
  const [slot] = operand(instruction, true) ?? [];
  if (slot === undefined) return null;

  const stores = isReload ? reachingDefs(model, slot, 2 * instruction) : [instruction];
  const values = stores.flatMap((spill) =>
    (operand(spill, false) ?? []).flatMap((register) => reachingDefs(model, register, 2 * spill)),
  );
  const reload = isReload ? null : nextUse(model, slot, 2 * instruction + 1);
  /**
   * @param {string} label
   * @param {number[]} places
   * @param {string} none
   */
  const entry = (label, places, none) => [
    element("dt", {}, label),
    element(
      "dd",
      "places",
      ...places.slice(0, MOST_LINKS).map((place) => lineLink(model, store, place)),
      places.length > MOST_LINKS && `and ${places.length - MOST_LINKS} more`,
      places.length === 0 && none,
    ),
  ];
  return element(
    "dl",
    {},
    ...(isReload
      ? entry("Spilled at", stores, "no spill reaches here")
      : entry("Reloaded at", reload === null ? [] : [reload], "never")),
    ...entry(
      "Value from",
      [...new Set(values)].sort((a, b) => a - b),
      "outside the function",
    ),
  );
}

/**
 * @param {Model} model
 * @param {Store} store
 * @param {Span} range
 */
function rangeCard(model, store, [start, end]) {
  const { panels, tracks } = model.data.chart;
  const title = element(
    "span",
    {},
    `Lines ${model.lineOf(start)} to ${model.lineOf(end - 1)} `,
    element("span", "muted", plural(end - start, "instruction")),
  );
  const peaks = panels
    .flatMap((panel) => panel.curves)
    .map((curve) => {
      const peak = largest(curve, start, end);
      const go = () => store.jump(curve.values.indexOf(peak, start), { range: [start, end] });
      return element("span", {}, `${curve.label} `, link(`${peak}`, go, "Select this peak"));
    });
  const counts = tracks.map(({ label, at }) =>
    element("span", {}, `${label} ${lowerBound(at, end) - lowerBound(at, start)}`),
  );
  const body = element(
    "dl",
    {},
    !model.data.summary.partial && element("dt", {}, "Peak"),
    !model.data.summary.partial && element("dd", "places", ...peaks),
    counts.length > 0 && element("dt", {}, "Holds"),
    counts.length > 0 && element("dd", "places", ...counts),
    element("dt"),
    element(
      "dd",
      {},
      link("Zoom to this range", () => store.zoomTo(start, end - start), "Key: Z"),
    ),
  );
  return card("Selected range", title, body, () => store.set({ range: null }));
}
