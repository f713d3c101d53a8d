/** The code, with each instruction's pressure beside it and findings marked in place. */

import { closest, element, link, plural } from "../draw/dom.js";
import { highlight } from "../draw/highlight.js";
import { largest } from "../draw/painter.js";
import { VirtualList } from "../draw/virtual-list.js";

/** @import { PlacedNote } from "../sharing/notes.js" */
/** @import { Model } from "./model.js" */
/** @import { Store } from "./state.js" */
/** @import { Note } from "./types.js" */

/** @typedef {{block: number} | {note: Note} | {unread: Note} | {linkNote: PlacedNote}} Heading */

const ROW_HEIGHT = 18;

export class Listing {
  /** @type {(number | Heading)[]} A number is an instruction. */
  rows = [];
  /** @type {Set<number>} */
  #selectedRegisters = new Set();
  /** @type {Set<number>} */
  #matches = new Set();

  /**
   * @param {Model} model
   * @param {Store} store
   */
  constructor(model, store) {
    this.model = model;
    this.store = store;
    /** The row of each instruction, and then the number of rows. */
    this.rowOf = new Int32Array(model.length + 1);
    this.#layOutRows();
    this.barScale = 100 / Math.max(largest(model.leading, 0, model.length), 1);

    this.list = new VirtualList("Code", ROW_HEIGHT, (row) => this.#render(row));
    this.list.element.classList.add("listing");
    this.list.element.addEventListener("click", (event) => this.#click(event));
    this.list.reset(this.rows.length);

    store.watch(["options"], () => this.list.reset());
    store.watch(["at", "range", "register"], () => this.#markAll());
    store.watch(["at"], () => this.revealSelection());
    this.#markAll();
    this.revealSelection();
  }

  revealSelection() {
    const { at } = this.store.state;
    if (at !== null) this.list.reveal(this.rowOf[at]);
  }

  /** @param {number[]} instructions those that a search found */
  showMatches(instructions) {
    this.#matches = new Set(instructions);
    this.#markAll();
  }

  /**
   * The instructions as they were uploaded that a copy should take: those that the text selection
   * spans, or else the selected ones. Null leaves a selection within a line to the browser.
   */
  textToCopy() {
    const selection = getSelection();
    const { at, range } = this.store.state;
    /** @type {number[]} */
    let rows = [];
    if (selection && !selection.isCollapsed) {
      this.list.forEachRow((node, row) => selection.containsNode(node, true) && rows.push(row));
      if (rows.length < 2) return null;
    } else if (range) {
      const first = this.rowOf[range[0]];
      rows = Array.from({ length: this.rowOf[range[1] - 1] - first + 1 }, (_, row) => first + row);
    } else if (at !== null) {
      rows = [this.rowOf[at]];
    }
    const { code, blocks } = this.model.data;
    const lines = rows.flatMap((index) => {
      const row = this.rows[index];
      if (typeof row === "number") return `  ${code.text[row]}\n`;
      if ("block" in row) return `${blocks.name[row.block]}:\n`;
      return "unread" in row ? `  ${row.unread.text}\n` : [];
    });
    return lines.join("") || null;
  }

  #layOutRows() {
    const { rows, model } = this;
    const { blocks, notes, code } = model.data;
    const linkNotes = Map.groupBy(model.linkNotes, ({ span }) => span[0]);
    let block = 0;
    let next = 0;
    /** @param {number} line */
    const addNotesUpTo = (line) => {
      for (; next < notes.length && notes[next].line <= line; next++) {
        const note = notes[next];
        if (note.text !== null && notes[next - 1]?.line !== note.line) rows.push({ unread: note });
        rows.push({ note });
      }
    };
    for (let instruction = 0; instruction <= model.length; instruction++) {
      for (; block < blocks.name.length && blocks.start[block] === instruction; block++) {
        addNotesUpTo(blocks.line[block] - 1);
        rows.push({ block });
      }
      addNotesUpTo((code.line[instruction] ?? Number.POSITIVE_INFINITY) - 1);
      this.rowOf[instruction] = rows.length;
      if (instruction === model.length) break;
      rows.push(instruction);
      for (const linkNote of linkNotes.get(instruction) ?? []) rows.push({ linkNote });
      addNotesUpTo(code.line[instruction]);
    }
  }

  /** @param {number} index */
  #render(index) {
    const row = this.rows[index];
    if (typeof row === "number") return this.#renderInstruction(row);
    if ("block" in row) return this.#renderBlock(row.block);
    if ("note" in row) return this.#renderNote(row.note);
    if ("linkNote" in row) {
      const { number, text } = row.linkNote;
      const label = element("span", "gutter", element("span", "severity", `Note ${number}`));
      const properties = { className: "row message link-note", title: text };
      return element("div", properties, label, element("span", {}, `↑ ${text}`));
    }
    const { severity, line, text } = row.unread;
    const gutter = element("span", "gutter", element("span", "line", `${line}`));
    return element("div", `row ${severity}`, gutter, element("code", "mir", text));
  }

  /** @param {number} instruction */
  #renderInstruction(instruction) {
    const { model } = this;
    const { pressure, code, peak } = model.data;
    const bar = element("span", "bar");
    for (const { file, needed } of pressure) {
      if (file === "sgpr") continue;
      bar.appendChild(element("i", file)).style.width = `${needed[instruction] * this.barScale}%`;
    }
    const figures = pressure.map(({ file, needed }) => {
      const changed = needed[instruction] !== needed[instruction - 1];
      return element(
        "span",
        `figure ${file} ${changed ? "" : "unchanged"}`,
        `${needed[instruction]}`,
      );
    });
    const compact = this.store.state.options.text !== "full";
    const origin = model.ownOriginOf(instruction);
    const node = element(
      "div",
      `row instruction ${model.loopOf(instruction) < 0 ? "" : "in-loop"}`,
      element(
        "span",
        "gutter",
        element("span", "line", `${code.line[instruction]}`),
        bar,
        ...figures,
      ),
      element("code", "mir", ...highlight(code.text[instruction], compact, model.toneOf)),
      instruction === peak && element("span", "tag", "peak"),
      origin &&
        origin !== model.ownOriginOf(instruction - 1) &&
        element("span", { className: "origin", title: model.originOf(instruction) }, origin),
    );
    node.classList.toggle("bundled", model.bundled.has(instruction));
    this.#mark(node, instruction);
    return node;
  }

  /** @param {number} block */
  #renderBlock(block) {
    const { model } = this;
    const { blocks, loops } = model.data;
    const loop = blocks.loop[block];
    const [start, end] = model.instructionsOf(block);
    /**
     * @param {string} word
     * @param {number[]} neighbours
     */
    const edges = (word, neighbours) =>
      neighbours.length > 0 &&
      element(
        "span",
        "edges",
        word,
        ...neighbours.slice(0, 8).map((other) => link(blocks.name[other], () => this.#goTo(other))),
        neighbours.length > 8 && `and ${neighbours.length - 8} more`,
      );
    return element(
      "div",
      `row block ${loop < 0 ? "" : "in-loop"}`,
      element("span", "gutter", element("span", "line", `${blocks.line[block]}`)),
      element("b", "mono", blocks.name[block]),
      blocks.label[block] !== "" && element("span", "mono", blocks.label[block]),
      loops[loop]?.header === block && element("span", "tag", `loop, depth ${loops[loop].depth}`),
      element("span", {}, plural(end - start, "instruction")),
      edges("from", model.predecessors[block]),
      edges("to", blocks.successors[block]),
    );
  }

  /** @param {Note} note */
  #renderNote(note) {
    const { model, store } = this;
    const related = (note.related ?? []).map(({ message, line }) =>
      link(`Line ${line}`, () => store.jump(model.instructionNear(line)), message),
    );
    return element(
      "div",
      { className: `row message ${note.severity}`, title: note.message },
      element("span", "gutter", element("span", "severity", note.severity)),
      element("span", {}, `↑ ${note.message}`),
      ...related,
    );
  }

  #markAll() {
    this.#selectedRegisters = new Set(this.model.resolve(this.store.state.register));
    this.list.forEachRow((node, index) => {
      const row = this.rows[index];
      if (typeof row === "number") this.#mark(node, row);
    });
  }

  /**
   * @param {HTMLElement} node
   * @param {number} instruction
   */
  #mark(node, instruction) {
    const { at, range } = this.store.state;
    const selected = this.#selectedRegisters;
    node.ariaCurrent = instruction === at ? "true" : null;
    node.classList.toggle("in-range", !!range && instruction >= range[0] && instruction < range[1]);
    node.classList.toggle("match", this.#matches.has(instruction));
    for (const token of node.querySelectorAll(selected.size > 0 ? "[data-register]" : ".picked")) {
      const covered = this.model.resolve(token.getAttribute("data-register"));
      const overlaps = covered.some((register) => selected.has(register));
      token.classList.toggle("picked", overlaps);
    }
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const { store } = this;
    const row = this.rows[this.list.rowAt(event) ?? -1];
    if (typeof row !== "number") return;
    const { register, block } = closest(event, "[data-register], [data-block]")?.dataset ?? {};
    const { at } = store.state;
    if (event.shiftKey && at !== null) {
      getSelection()?.removeAllRanges();
      store.set({ range: [Math.min(at, row), Math.max(at, row) + 1] });
    } else if (!getSelection()?.isCollapsed) {
      // The click ended a drag that selected text.
    } else if (block) {
      this.#goTo(this.model.data.blocks.name.indexOf(block));
    } else {
      const again = register === store.state.register && row === at;
      store.select(row, register ? { register: again ? null : register } : {});
    }
  }

  /** @param {number} block */
  #goTo(block) {
    if (block >= 0) this.store.jump(this.model.instructionsOf(block)[0]);
  }
}
