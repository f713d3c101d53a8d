/** Building elements. Text always goes in as text, never as markup. */

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] a string is the class list
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  Object.assign(node, typeof properties === "string" ? { className: properties } : properties);
  node.append(...present(children));
  return node;
}

/**
 * Replaces the children of `node`.
 * @param {Element} node
 * @param {...Child} children
 */
export function fill(node, ...children) {
  node.replaceChildren(...present(children));
}

/**
 * A button that looks like a link.
 * @param {string} label
 * @param {() => void} onclick
 * @param {string} [title]
 */
export function link(label, onclick, title = "") {
  return element("button", { type: "button", className: "link", onclick, title }, label);
}

/**
 * A labelled drop-down list.
 * @param {string} label
 * @param {[value: string, text: string][]} options
 * @param {string} value
 * @param {(value: string) => void} onChange
 */
export function choice(label, options, value, onChange) {
  const select = element(
    "select",
    { ariaLabel: label, onchange: () => onChange(select.value) },
    ...options.map(([value, text]) => element("option", { value }, text)),
  );
  select.value = value;
  return select;
}

/**
 * The element that the page's template gives this id.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * The nearest element around an event's target that matches `selector`.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function closest(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

const grouped = new Intl.NumberFormat("en");

/**
 * "1 use", "2,048 uses".
 * @param {number} count
 * @param {string} noun
 */
export function plural(count, noun, nouns = `${noun}s`) {
  return `${grouped.format(count)} ${count === 1 ? noun : nouns}`;
}

/** @param {Child[]} children */
function present(children) {
  return children.filter((child) => child !== null && child !== undefined && child !== false);
}
