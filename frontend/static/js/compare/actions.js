/** Asks the service for a comparison, and goes to it. */

import { request, upload } from "../api.js";
import { element, fill } from "../draw/dom.js";

/** @import { Pass, Recipe } from "./types.js" */

/** @typedef {{upload: string, function?: number}} Choice A function of an upload. */

/** Says that a request is under way, and why it failed if it does. */
export class Launcher {
  status = element("p", { role: "status", hidden: true });
  #latest = 0;

  /**
   * @param {string} doing
   * @param {() => Promise<() => void>} work gives what to do then, unless a later attempt has begun
   */
  async attempt(doing, work) {
    const mine = ++this.#latest;
    this.#show("notice", `${doing}…`);
    try {
      const finish = await work();
      if (mine !== this.#latest) return;
      this.#show("", "");
      finish();
    } catch (error) {
      if (mine === this.#latest) this.#show("notice error", /** @type {Error} */ (error).message);
    }
  }

  /**
   * @param {string} doing
   * @param {() => Promise<{id: string}>} create
   */
  launch(doing, create, fragment = "") {
    this.attempt(doing, async () => {
      const { id } = await create();
      return () => location.assign(`/c/${id}${fragment}`);
    });
  }

  /**
   * @param {string} path
   * @param {Recipe} recipe
   */
  run(path, recipe, fragment = "") {
    this.launch(`Running ${recipe.passes.join(", ")}`, () => request(path, recipe), fragment);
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
 * What a run with other options keeps of this page's link. Its rows will be others.
 * @param {import("../explorer/state.js").Store} store
 */
export function keptFragment({ state: { view, options } }) {
  return `#${new URLSearchParams(options.llvm ? { view, llvm: options.llvm } : { view })}`;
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

/**
 * A form to name another function, by a file or by the link of an upload.
 * @param {string} label of the field for the link
 * @param {string} action
 * @param {(choose: () => Promise<Choice>) => void} use
 */
export function otherVersionForm(label, action, use) {
  const picker = element("input", { type: "file", hidden: true });
  picker.onchange = () => {
    const files = [...(picker.files ?? [])];
    picker.value = "";
    if (files.length > 0) use(async () => ({ upload: (await upload(files)).id }));
  };
  const link = element("input", {
    required: true,
    placeholder: "or paste the link of an upload",
    ariaLabel: label,
  });
  const pick = element(
    "button",
    { type: "button", onclick: () => picker.click() },
    "Choose a file",
  );
  const form = element("form", "other-version", pick, picker, link, element("button", {}, action));
  form.onsubmit = (event) => {
    event.preventDefault();
    use(async () => readLink(link.value));
  };
  return form;
}

/**
 * @param {string} link
 * @returns {Choice}
 */
function readLink(link) {
  const upload = /\/u\/(\w+)/.exec(link)?.[1];
  if (!upload) throw new Error("That is not the link of an upload. One has /u/ and an id in it.");
  const index = /[?&]fn=(\d+)/.exec(link)?.[1];
  return { upload, function: index === undefined ? undefined : Number(index) };
}
