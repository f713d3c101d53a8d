/** The keys: one table both binds them and fills the help that `?` shows. */

import { byId, closest, element, fill } from "../draw/dom.js";
import { registersIn } from "../draw/highlight.js";
import { findMatches, stepThrough } from "./search.js";
import { Access } from "./types.js";

/** @import { Page, View } from "./views/index.js" */

/** @typedef {[help: string, actions: Record<string, () => void>]} Binding */

const PAGE = 30;
/** @type {Record<string, string>} */
const KEY_NAMES = {
  ArrowDown: "↓",
  ArrowUp: "↑",
  ArrowLeft: "←",
  ArrowRight: "→",
  PageDown: "PgDn",
  PageUp: "PgUp",
  Escape: "Esc",
};

/**
 * @param {Page} page
 * @param {Pick<View, "id" | "label">[]} views
 */
export function attachKeys(page, views) {
  bindKeys({ Move: moving(page), Select: selecting(page), Look: looking(page, views) });
}

/** @param {Record<"Move" | "Select" | "Look", Binding[]>} sections */
export function bindKeys(sections) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("help"));
  sections.Look.push(["This help", { "?": () => dialog.showModal() }]);
  byId("open-help").onclick = () => dialog.showModal();

  /** @param {Binding} binding */
  const explain = ([help, actions]) => [
    element(
      "dt",
      {},
      ...Object.keys(actions).map((key) => element("kbd", {}, KEY_NAMES[key] ?? key)),
    ),
    element("dd", {}, help),
  ];
  fill(
    byId("help-keys"),
    ...Object.entries(sections).map(([title, bindings]) =>
      element(
        "section",
        {},
        element("h3", {}, title),
        element("dl", {}, ...bindings.flatMap(explain)),
      ),
    ),
  );

  const bindings = Object.values(sections).flat();
  const actions = new Map(bindings.flatMap(([, actions]) => Object.entries(actions)));
  addEventListener("keydown", (event) => {
    const typing = closest(event, "input:not([type=checkbox]), select, textarea");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    const isCovered = document.querySelector("dialog[open]");
    const action = actions.get(event.key);
    if (!action || typing || modified || isCovered || event.defaultPrevented) return;
    event.preventDefault();
    action();
  });
}

/**
 * @param {Page["store"]} store
 * @returns {Binding[]}
 */
export function stepping(store) {
  /** @param {number} distance */
  const by = (distance) => () => store.select((store.state.at ?? -1) + distance);
  return [
    ["Next, previous instruction", { ArrowDown: by(1), ArrowUp: by(-1), j: by(1), k: by(-1) }],
    ["A page down, up", { PageDown: by(PAGE), PageUp: by(-PAGE) }],
    ["First, last instruction", { Home: by(-store.length), End: by(store.length) }],
  ];
}

/**
 * Makes pairs of keys that go to the next and the previous of some places.
 * @param {Page["store"]} store
 * @returns {(forward: string, back: string, places: () => number[]) => Binding[1]}
 */
export function keysThrough(store) {
  return (forward, back, places) => ({
    [forward]: () => stepThrough(store, places(), 1),
    [back]: () => stepThrough(store, places(), -1),
  });
}

/**
 * @param {Page} page
 * @returns {Binding[]}
 */
function moving({ model, store }) {
  const { peak, blocks, notes, code } = model.data;
  const through = keysThrough(store);
  const starts = () => blocks.start.filter((start) => start < model.length);
  const traffic = () => [...code.spills, ...code.reloads].sort((a, b) => a - b);
  return [
    ["The peak", { p: () => peak !== null && store.jump(peak) }],
    ...stepping(store),
    ["Next, previous block", through("]", "[", starts)],
    ["Next, previous spill or reload", through("l", "L", traffic)],
    [
      "Next, previous finding",
      through("f", "F", () => notes.map(({ line }) => model.instructionNear(line))),
    ],
    ["Next, previous match", through("n", "N", () => findMatches(model, store.state.search))],
    [
      "Next, previous access to the register",
      through("u", "U", () => model.instructionsTouching(model.resolve(store.state.register))),
    ],
  ];
}

/**
 * @param {Page} page
 * @returns {Binding[]}
 */
function selecting({ model, store }) {
  /** @param {1 | -1} direction */
  const operand = (direction) => () => {
    const { at, register } = store.state;
    if (at === null) return;
    const names = [...new Set(registersIn(model.data.code.text[at]))].filter(model.toneOf);
    const current = names.indexOf(register ?? "");
    const next = current < 0 ? Math.min(direction, 0) : (current + direction) % names.length;
    store.set({ register: names.at(next) ?? register });
  };
  /** @param {1 | -1} direction */
  const extend = (direction) => () => {
    const { at, range } = store.state;
    if (at === null || at + direction < 0 || at + direction >= model.length) return;
    const anchor = range === null ? at : range[0] === at ? range[1] - 1 : range[0];
    const next = at + direction;
    store.select(next, { range: [Math.min(anchor, next), Math.max(anchor, next) + 1] });
  };
  const definition = () => {
    const registers = model.resolve(store.state.register);
    stepThrough(
      store,
      model.instructionsTouching(registers, (flags) => flags & Access.DEF),
      -1,
    );
  };
  const release = () => {
    const { range, register } = store.state;
    store.set(range ? { range: null } : register ? { register: null } : { search: "" });
  };
  return [
    ["Next, previous operand", { ArrowRight: operand(1), ArrowLeft: operand(-1) }],
    ["The register's previous def", { g: definition }],
    ["Extend the range down, up", { J: extend(1), K: extend(-1) }],
    ["Search", { "/": () => /** @type {HTMLInputElement} */ (byId("search")).select() }],
    ["Let go of the range, register or search", { Escape: release }],
    ...sharing(),
  ];
}

/** @returns {Binding[]} */
export function sharing() {
  return [
    ["A note on the selection", { c: () => byId("add-note").click() }],
    ["Share this view", { y: () => byId("share").click() }],
  ];
}

/**
 * @param {Page} page
 * @param {Pick<View, "id" | "label">[]} views
 * @returns {Binding[]}
 */
export function looking({ store }, views) {
  const tabs = views.map(({ id }, index) => [`${index + 1}`, () => store.set({ view: id })]);
  const toRange = () => {
    const { range } = store.state;
    if (range) store.zoomTo(range[0], range[1] - range[0]);
  };
  const toggleText = () => store.setOption("text", store.state.options.text ? "" : "full");
  return [
    ["Tabs", Object.fromEntries(tabs)],
    ["Zoom in, out", { w: () => store.zoomBy(2 / 3), s: () => store.zoomBy(3 / 2) }],
    ["Pan left, right", { a: () => store.panBy(-0.15), d: () => store.panBy(0.15) }],
    ["Zoom to everything, to the range", { 0: () => store.set({ zoom: null }), z: toRange }],
    ["Compact or full text", { t: toggleText }],
  ];
}
