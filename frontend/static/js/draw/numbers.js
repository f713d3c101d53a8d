/** Searching and scaling, shared by everything that draws. */

/** @typedef {[start: number, end: number]} Span A half-open range. */

/**
 * The first index in `low..high` whose value is at least `value`, or `high`.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
export function lowerBound(sorted, value, low = 0, high = sorted.length) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/**
 * The entry of `sorted` after `value` (or before it), going round at the ends.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 * @param {1 | -1} direction
 * @returns {number | undefined}
 */
export function neighbour(sorted, value, direction) {
  const index = direction > 0 ? lowerBound(sorted, value + 1) : lowerBound(sorted, value) - 1;
  return sorted[(index + sorted.length) % sorted.length];
}

/** Maps a span of data onto a span of pixels. */
export class Scale {
  /**
   * @param {Span} data
   * @param {Span} pixels
   */
  constructor([start, end], [left, right]) {
    this.start = start;
    this.end = end;
    this.left = left;
    this.right = right;
    this.pixelsPerUnit = (right - left) / (end - start || 1);
  }

  /** @param {number} value */
  pixel(value) {
    return this.left + (value - this.start) * this.pixelsPerUnit;
  }

  /** @param {number} value */
  clampedPixel(value) {
    return clamp(this.pixel(value), this.left, this.right);
  }

  /** @param {number} pixel */
  value(pixel) {
    return this.start + (pixel - this.left) / this.pixelsPerUnit;
  }
}

/** Finds the largest of a run of values in logarithmic time, so zooming out hides no peak. */
export class Maxima {
  /** @param {ArrayLike<number>} values */
  constructor(values) {
    this.length = values.length;
    this.tree = new Uint32Array(2 * this.length);
    this.tree.set(values, this.length);
    for (let node = this.length - 1; node > 0; node--) {
      this.tree[node] = Math.max(this.tree[2 * node], this.tree[2 * node + 1]);
    }
  }

  /**
   * @param {number} start
   * @param {number} end exclusive
   */
  between(start, end) {
    let largest = 0;
    let low = Math.max(start, 0) + this.length;
    let high = Math.min(end, this.length) + this.length;
    for (; low < high; low >>= 1, high >>= 1) {
      if (low & 1) largest = Math.max(largest, this.tree[low++]);
      if (high & 1) largest = Math.max(largest, this.tree[--high]);
    }
    return largest;
  }
}
