/** The view, selection and zoom that all views share, and their place in the URL's fragment. */

import { clamp } from "../draw/numbers.js";

/** @import { Span } from "../draw/numbers.js" */

/**
 * @typedef {object} State
 * @property {string} view
 * @property {number | null} at the selected instruction
 * @property {string | null} register the selected register's name
 * @property {Span | null} range the selected instructions
 * @property {Span | null} zoom the instructions that the time axis shows; null for all
 * @property {string} search
 * @property {Record<string, string>} options the views' own settings, such as a sort order
 */

const NARROWEST_ZOOM = 8;
/** Browsers refuse to rewrite the URL many times a second. */
const URL_DELAY = 150;

export class Store {
  /** @type {{keys: (keyof State)[], listener: () => void}[]} */
  #watchers = [];

  /**
   * @param {number} length the number of instructions
   * @param {Partial<State>} initial
   */
  constructor(length, initial = {}) {
    this.length = length;
    /** @type {State} */
    this.state = { ...parseFragment("", length), ...initial };
  }

  /**
   * Calls `listener` whenever one of `keys` is set.
   * @param {(keyof State)[]} keys
   * @param {() => void} listener
   */
  watch(keys, listener) {
    this.#watchers.push({ keys, listener });
  }

  /** @param {Partial<State>} changes */
  set(changes) {
    Object.assign(this.state, changes);
    for (const { keys, listener } of this.#watchers) {
      if (keys.some((key) => key in changes)) listener();
    }
  }

  /** Called before a jump, so that the browser's Back button can undo it. */
  onJump = () => {};

  /**
   * Selects an instruction and pans to it if the zoom hides it.
   * @param {number} instruction
   * @param {Partial<State>} more
   */
  select(instruction, more = {}) {
    if (this.length === 0) return;
    const at = clamp(instruction, 0, this.length - 1);
    const [start, end] = this.visible;
    if (at < start || at + 1 > end) this.zoomTo(at - (end - start) / 2, end - start);
    this.set({ at, range: null, ...more });
  }

  /**
   * Selects an instruction that may be far away, leaving a step in the browser's history.
   * @param {number} instruction
   * @param {Partial<State>} more
   */
  jump(instruction, more = {}) {
    this.onJump();
    this.select(instruction, more);
  }

  /**
   * Selects a register, or lets go of it if it is selected.
   * @param {string} name
   */
  toggleRegister(name) {
    this.set({ register: this.state.register === name ? null : name });
  }

  /**
   * @param {string} name
   * @param {string} value "" for the default
   */
  setOption(name, value) {
    this.set({ options: { ...this.state.options, [name]: value } });
  }

  /** @returns {Span} */
  get visible() {
    return this.state.zoom ?? [0, Math.max(this.length, 1)];
  }

  /**
   * @param {number} start
   * @param {number} width
   */
  zoomTo(start, width) {
    const shown = Math.max(width, NARROWEST_ZOOM);
    const left = clamp(start - (shown - width) / 2, 0, this.length - shown);
    this.set({ zoom: shown >= this.length ? null : [left, left + shown] });
  }

  /**
   * @param {number} factor below 1 to zoom in
   * @param {number} [pivot] the place that stays put: by default the selection, or the middle
   */
  zoomBy(factor, pivot) {
    const [start, end] = this.visible;
    const { at } = this.state;
    const fixed = pivot ?? (at !== null && at >= start && at < end ? at + 0.5 : (start + end) / 2);
    const scale = Math.max(factor, NARROWEST_ZOOM / (end - start));
    this.zoomTo(fixed - (fixed - start) * scale, (end - start) * scale);
  }

  /** @param {number} fraction of the width in view */
  panBy(fraction) {
    const [start, end] = this.visible;
    this.zoomTo(start + fraction * (end - start), end - start);
  }
}

/**
 * Keeps a store and the URL's fragment in step.
 * @param {Store} store
 * @returns {() => void} writes the fragment at once
 */
export function keepInUrl(store) {
  let timer = 0;
  const write = () => {
    clearTimeout(timer);
    timer = 0;
    history.replaceState(null, "", `#${printFragment(store.state)}`);
  };
  store.watch(["view", "at", "register", "range", "zoom", "search", "options"], () => {
    timer ||= setTimeout(write, URL_DELAY);
  });
  store.onJump = () => {
    write();
    history.pushState(null, "", location.href);
  };
  for (const type of ["click", "keyup", "change"]) addEventListener(type, () => timer && write());
  addEventListener("popstate", () => store.set(parseFragment(location.hash, store.length)));
  return write;
}

/**
 * Reads a fragment. What is malformed or outside the function is dropped.
 * @param {string} fragment
 * @param {number} length the number of instructions
 * @returns {State}
 */
export function parseFragment(fragment, length) {
  const fields = Object.fromEntries(new URLSearchParams(fragment.replace(/^#/, "")));
  const { view = "pressure", at = "", reg, range, zoom, q = "", ...options } = fields;
  /**
   * @param {RegExp} number
   * @returns {Span | null}
   */
  const span = (text = "", number) => {
    const [start, end] = text.split("-").map((part) => (number.test(part) ? +part : Number.NaN));
    return start < end && end <= length ? [start, end] : null;
  };
  return {
    view,
    at: /^\d+$/.test(at) && +at < length ? +at : null,
    register: reg ?? null,
    range: span(range, /^\d+$/),
    zoom: span(zoom, /^\d+(\.\d+)?$/),
    search: q,
    options,
  };
}

/** @param {State} state */
function printFragment({ view, at, register, range, zoom, search, options }) {
  const fields = Object.entries({
    view,
    at: `${at ?? ""}`,
    reg: register ?? "",
    range: range?.join("-") ?? "",
    zoom: zoom?.map((edge) => +edge.toFixed(2)).join("-") ?? "",
    q: search,
    ...options,
  });
  return new URLSearchParams(fields.filter(([, value]) => value !== "")).toString();
}
