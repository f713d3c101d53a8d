/** A scrolling list of rows of one height, of which only those in view exist. */

import { element } from "./dom.js";
import { clamp } from "./numbers.js";

const OVERSCAN = 4;
/** Browsers cap an element's height, so a longer list scrolls faster instead. */
const TALLEST = 8_000_000;

export class VirtualList {
  #render;
  #rows = element("div", "virtual-rows");
  #content = element("div", "virtual-content", this.#rows);
  #start = 0;
  #end = 0;
  /** @type {number | null} A row to reveal as soon as the list has a size. */
  #wanted = null;
  count = 0;
  /** How far the list is scrolled, in pixels of rows. */
  top = 0;
  height = 0;
  /** Called when other rows come into view. */
  onScroll = () => {};

  /**
   * @param {string} label
   * @param {number} rowHeight
   * @param {(index: number) => HTMLElement} render
   */
  constructor(label, rowHeight, render) {
    this.#render = render;
    this.rowHeight = rowHeight;
    this.element = element(
      "div",
      { className: "virtual-list", role: "group", ariaLabel: label, tabIndex: 0 },
      this.#content,
    );
    this.element.style.setProperty("--row", `${rowHeight}px`);
    this.element.addEventListener("scroll", () => this.#update(), { passive: true });
    new ResizeObserver(() => {
      this.height = this.element.clientHeight;
      if (this.#wanted !== null) this.reveal(this.#wanted);
      this.#update();
    }).observe(this.element);
  }

  /** The first row that is at least partly in view. */
  get first() {
    return Math.min(Math.floor(this.top / this.rowHeight), this.count);
  }

  /** One past the last row in view. */
  get last() {
    return Math.min(Math.ceil((this.top + this.height) / this.rowHeight), this.count);
  }

  /**
   * Renders the rows in view again.
   * @param {number} count
   */
  reset(count = this.count) {
    this.count = count;
    this.#content.style.height = `${Math.min(count * this.rowHeight, TALLEST)}px`;
    this.#rows.replaceChildren();
    this.#start = this.#end = 0;
    this.#update();
  }

  /** @param {(row: HTMLElement, index: number) => void} visit */
  forEachRow(visit) {
    let index = this.#start;
    for (const row of this.#rows.children) visit(/** @type {HTMLElement} */ (row), index++);
  }

  /**
   * Where a row starts, from the top of the view.
   * @param {number} index
   */
  offsetOf(index) {
    return index * this.rowHeight - this.top;
  }

  /**
   * The row under the pointer, if any.
   * @param {MouseEvent} event
   */
  rowAt(event) {
    const y = event.clientY - this.element.getBoundingClientRect().top;
    const index = Math.floor((y + this.top) / this.rowHeight);
    return index >= 0 && index < this.count ? index : null;
  }

  /**
   * Brings a row into view: a near one by the least movement, a far one to the middle.
   * @param {number} index
   */
  reveal(index) {
    this.#wanted = this.height === 0 ? index : null;
    if (this.height === 0) return;
    const offset = this.offsetOf(index);
    const excess = offset - clamp(offset, 0, this.height - this.rowHeight);
    if (Math.abs(excess) > 3 * this.rowHeight) this.centre(index);
    else if (excess !== 0) this.scrollTo(this.top + excess);
  }

  /** @param {number} index */
  centre(index) {
    this.scrollTo(Math.round((index + 0.5) * this.rowHeight - this.height / 2));
  }

  /** @param {number} top in pixels of rows */
  scrollTo(top) {
    this.element.scrollTop = top / this.#speed;
    this.#update();
  }

  get #speed() {
    const full = this.count * this.rowHeight;
    return full > TALLEST ? (full - this.height) / (TALLEST - this.height) : 1;
  }

  #update() {
    if (this.height === 0) return;
    const { scrollTop } = this.element;
    this.top = scrollTop * this.#speed;
    const start = Math.max(this.first - OVERSCAN, 0);
    const end = Math.min(this.last + OVERSCAN, this.count);
    // Rows that stay in view are left alone, so a text selection survives scrolling.
    if (start >= this.#end || end <= this.#start) {
      this.#rows.replaceChildren();
      this.#start = this.#end = start;
    }
    for (; this.#start < start; this.#start++) this.#rows.firstChild?.remove();
    for (; this.#end > end; this.#end--) this.#rows.lastChild?.remove();
    while (this.#start > start) this.#rows.prepend(this.#render(--this.#start));
    while (this.#end < end) this.#rows.append(this.#render(this.#end++));
    this.#rows.style.top = `${scrollTop + this.offsetOf(start)}px`;
    this.onScroll();
  }
}
