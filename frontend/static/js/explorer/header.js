/** The answer that leads the page, and the choice of GPU. */

import { element, fill, link, plural } from "../draw/dom.js";

/** @import { Model } from "./model.js" */
/** @import { Store } from "./state.js" */

/**
 * @param {Model} model
 * @param {Store} store
 * @param {HTMLElement} place
 */
export function showAnswer({ data: { summary, notes } }, store, place) {
  const faults = notes.filter(({ severity }) => severity !== "note");
  const toFindings = () => store.set({ view: "findings" });
  fill(
    place,
    element("p", "lead", summary.headline),
    faults.length > 0 &&
      element(
        "p",
        "found",
        link(plural(faults.length, "fault"), toFindings, "List the findings"),
        `${faults.length > 1 ? ", the first" : ""} on line ${faults[0].line}: ${faults[0].message}`,
      ),
    summary.caveats.length > 0 && element("p", "caveats", summary.caveats.join(" ")),
  );
}

/**
 * Shows the GPU, the wave size and the LDS. Changing one loads the page with it in the query.
 * @param {Model} model
 * @param {HTMLElement} form
 * @param {() => void} updateUrl
 */
export function showTarget(model, form, updateUrl) {
  const { summary, target, gpus } = model.data;
  const query = new URLSearchParams(location.search);
  /**
   * @template {HTMLInputElement | HTMLSelectElement} Control
   * @param {string} name
   * @param {Control} control
   * @param {string | number | null | undefined} value
   */
  const bind = (name, control, value) => {
    control.value = `${value ?? ""}`;
    control.onchange = () => {
      if (!control.reportValidity()) return;
      // The other GPU may not have this wave size.
      if (name === "mcpu") query.delete("wave");
      if (control.value === "") query.delete(name);
      else query.set(name, control.value);
      updateUrl();
      location.search = query.toString();
    };
    return control;
  };
  form.onsubmit = (event) => event.preventDefault();

  if (gpus.length === 0) return;
  const families = [...new Set(gpus.map(([, family]) => family))].map((label) => {
    const names = gpus.filter(([, family]) => family === label).map(([name]) => name);
    return element("optgroup", { label }, ...names.map((name) => element("option", {}, name)));
  });
  const unset =
    (!target || query.has("mcpu")) &&
    element("option", { value: "" }, target ? "As uploaded" : "No GPU");
  const gpu = element("select", { ariaLabel: "GPU" }, unset, ...families);
  fill(form, bind("mcpu", gpu, summary.gpu));
  if (!target) return;
  const isFixed = target.wave_sizes.length === 1;
  form.append(element("span", {}, target.origin, isFixed && " ·"));

  const sizes = target.wave_sizes.map((size) =>
    element("option", { value: `${size}` }, `wave${size}`),
  );
  const wave = element("select", { ariaLabel: "Wave size" }, ...sizes);
  form.append(isFixed ? `wave${summary.wave_size}` : bind("wave", wave, summary.wave_size));

  if (!summary.lds || (!summary.lds.is_dynamic && summary.lds.dynamic_bytes === null)) return;
  const title =
    'The bytes of LDS given at launch. Triton has them as "shared" in the kernel\'s .json.';
  const bytes = element("input", {
    type: "number",
    min: "0",
    max: `${2 ** 32 - 1}`,
    placeholder: "bytes",
  });
  form.append(element("label", { title }, "LDS", bind("lds", bytes, summary.lds?.dynamic_bytes)));
}
