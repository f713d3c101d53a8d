/** Asks the service for a comparison, and goes to it. */

import { request } from "../api.js";
import { element, fill } from "../draw/dom.js";

/** @import { Pass, Recipe } from "./types.js" */

/** Says that a request is under way, and why it failed if it does. */
export class Launcher {
  status = element("p", { role: "status", hidden: true });
  #latest = 0;

  constructor() {
    // Going back brings the page as it was left.
    addEventListener("pageshow", (event) => event.persisted && this.#show("", ""));
  }

  /**
   * @param {string} doing
   * @param {() => Promise<{id: string}>} create
   */
  async launch(doing, create) {
    const mine = ++this.#latest;
    this.#show("notice", `${doing}…`);
    try {
      const { id } = await create();
      if (mine === this.#latest) location.assign(`/c/${id}`);
    } catch (error) {
      if (mine === this.#latest) this.#show("notice error", /** @type {Error} */ (error).message);
    }
  }

  /**
   * @param {string} path
   * @param {Recipe} recipe
   */
  run(path, recipe) {
    this.launch(`Running ${recipe.passes.join(", ")}`, () => request(path, recipe));
  }

  /**
   * @param {string} className
   * @param {string} message in which `backquotes` set off code
   */
  #show(className, message) {
    Object.assign(this.status, { className, hidden: message === "" });
    const parts = message.split("`");
    fill(this.status, ...parts.map((part, at) => (at % 2 ? element("code", {}, part) : part)));
  }
}

/**
 * A form to choose a chain of passes and their options.
 * @param {Pass[]} passes in the order in which they run
 * @param {Recipe} initial
 * @param {(recipe: Recipe) => void} run
 */
export function passForm(passes, initial, run) {
  /** @param {Pass["settings"][number]} setting */
  const field = ({ name, label, default: placeholder }) => {
    const value = `${initial[name] ?? ""}`;
    const input = element("input", { type: "number", min: "0", name, placeholder, value });
    return element("label", {}, label, input);
  };
  const rows = passes.map(({ name, summary, settings }) => {
    const checked = initial.passes.includes(name);
    const box = element("input", { type: "checkbox", name: "pass", value: name, checked });
    const fields = element("fieldset", { disabled: !checked }, ...settings.map(field));
    box.onchange = () => {
      fields.disabled = !box.checked;
    };
    const label = element(
      "label",
      {},
      box,
      element("b", {}, name),
      element("span", "muted", summary),
    );
    return element("div", "pass", label, settings.length > 0 && fields);
  });

  const release = field({ name: "llvm", label: "LLVM release", default: "latest" });
  const submit = element(
    "button",
    { className: "primary", disabled: initial.passes.length === 0 },
    "Run",
  );
  const form = element("form", "pass-form", ...rows, element("div", "submit", release, submit));
  form.onchange = () => {
    submit.disabled = !new FormData(form).has("pass");
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const values = new FormData(form);
    const numbers = [...values].filter(([name, value]) => name !== "pass" && value !== "");
    run({
      ...Object.fromEntries(numbers.map(([name, value]) => [name, Number(value)])),
      passes: values.getAll("pass").map(String),
    });
  };
  return form;
}
