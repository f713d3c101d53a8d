/** The notes that a link carries: their card, and the dialog that makes a link with one more. */

import { request } from "../api.js";
import { byId, element, fill, link } from "../draw/dom.js";
import { addressOf } from "./address.js";

/** @import { Span } from "../draw/numbers.js" */
/** @import { Track } from "../draw/painter.js" */
/** @import { Model } from "../explorer/model.js" */
/** @import { Store } from "../explorer/state.js" */

/** @typedef {{line: number, last_line: number | null, before: boolean, text: string}} Note */
/** @typedef {Note & {number: number, span: Span}} PlacedNote */

/** @returns {Promise<Note[]>} */
export async function fetchNotes() {
  const id = new URLSearchParams(location.search).get("notes");
  return id ? (await request(`/api/v1/notes/${encodeURIComponent(id)}`)).notes : [];
}

export class Notes {
  #notes;

  /**
   * @param {Note[]} notes
   * @param {(isBefore: boolean) => Model} modelOf
   */
  constructor(notes, modelOf) {
    this.#notes = notes;
    this.modelOf = modelOf;
    /** @type {PlacedNote[]} */
    this.placed = notes.map((note, index) => {
      const model = modelOf(note.before);
      const [first, last] = [note.line, note.last_line ?? note.line].map((line) =>
        model.instructionNear(line),
      );
      return { ...note, number: index + 1, span: [first, last + 1] };
    });
    this.starts = this.placed.map(({ span }) => span[0]).sort((a, b) => a - b);
    /** @type {Track[]} */
    this.tracks = notes.length > 0 ? [{ label: "Notes", tone: "accent", at: this.starts }] : [];
  }

  /**
   * Makes the Note button work, and gives the card that lists the notes, if there are any.
   * @param {Store} store
   * @param {() => void} updateUrl
   * @param {(span: Span) => boolean} isOnlyBefore whether the version after lacks all of a span
   */
  attach(store, updateUrl, isOnlyBefore = () => false) {
    /** @param {Note[]} notes */
    const visit = async (notes) => {
      const query = new URLSearchParams(location.search);
      if (notes.length === 0) query.delete("notes");
      else query.set("notes", (await request(addressOf("notes"), { notes })).id);
      updateUrl();
      location.search = query.toString();
    };
    const button = /** @type {HTMLButtonElement} */ (byId("add-note"));
    button.disabled = store.length === 0;
    button.onclick = () => {
      const at = store.state.at ?? 0;
      const [start, end] = store.state.range ?? [at, at + 1];
      const before = isOnlyBefore([start, end]);
      const [line, last] = [start, end - 1].map((it) => this.modelOf(before).lineOf(it));
      const place = { line, last_line: last > line ? last : null, before };
      ask(`Note on ${describe(place).toLowerCase()}`, (text) =>
        visit([...this.#notes, { ...place, text }]),
      );
    };
    return this.placed.length > 0 && this.#card(store, visit);
  }

  /**
   * @param {Store} store
   * @param {(notes: Note[]) => Promise<void>} visit
   */
  #card(store, visit) {
    const problem = element("p", { role: "alert", hidden: true });
    const items = this.placed.map((note, index) => {
      const [start, end] = note.span;
      const go = () => store.jump(start, { range: end > start + 1 ? note.span : null });
      const title = `Make a link without note ${note.number}`;
      const onclick = () => visit(this.#notes.toSpliced(index, 1)).catch((it) => show(problem, it));
      return element(
        "li",
        {},
        element("button", { className: "quiet close", title, ariaLabel: title, onclick }, "✕"),
        link(describe(note), go),
        ` ${note.text}`,
      );
    });
    return element(
      "section",
      { className: "card notes", ariaLabel: "Notes" },
      element("h2", {}, "Notes"),
      element("ol", {}, ...items),
      problem,
    );
  }
}

/** @param {Omit<Note, "text">} note */
function describe({ line, last_line, before }) {
  const lines = last_line && last_line > line ? `Lines ${line} to ${last_line}` : `Line ${line}`;
  return before ? `${lines} before` : lines;
}

/**
 * @param {string} title
 * @param {(text: string) => Promise<void>} save
 */
function ask(title, save) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("noting"));
  const text = /** @type {HTMLTextAreaElement} */ (byId("note-text"));
  const problem = byId("noting-error");
  fill(byId("noting-title"), title);
  problem.hidden = true;
  dialog.onsubmit = (event) => {
    if (event.submitter?.hasAttribute("formmethod")) return;
    event.preventDefault();
    save(text.value).then(
      // Back brings this page as it was left.
      () => {
        text.value = "";
        dialog.close();
      },
      (error) => show(problem, error),
    );
  };
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    text.form?.requestSubmit();
  };
  dialog.showModal();
}

/**
 * @param {HTMLElement} place
 * @param {Error} error
 */
function show(place, error) {
  // In a tab of its own, so that what was typed here stays.
  const signIn = element("a", { href: "/sign-in", target: "_blank" }, "Sign in");
  fill(place, error.message, " ", error.cause === 401 && signIn);
  Object.assign(place, { className: "notice error", hidden: false });
}
