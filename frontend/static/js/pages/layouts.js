/** The layouts page: choose any GPU and matrix instruction. The URL holds every choice. */

import { request } from "../api.js";
import { byId, element, fill } from "../draw/dom.js";
import { LayoutView } from "../layout/view.js";

/** @type {{gpu: string, family: string, waves: number[], mnemonics: string[]}[]} */
const catalogue = await request("/api/v1/layouts");
const form = /** @type {HTMLFormElement} */ (byId("choice"));
const modifiers = [...form.querySelectorAll("input")];
const choices = new URLSearchParams(location.search);
const view = new LayoutView(
  { colour: choices.get("colour"), element: choices.get("element") },
  remember,
);
byId("layout").append(view.node);

form.onsubmit = (event) => event.preventDefault();
form.onchange = ({ target }) => {
  const { name, value } = /** @type {HTMLInputElement | HTMLSelectElement} */ (target);
  if (name === "mcpu" || name === "opcode") {
    // Modifiers mean other things on another instruction.
    for (const input of modifiers) choices.delete(input.name);
  }
  const entry = name === "mcpu" ? catalogue.find(({ gpu }) => gpu === value) : undefined;
  if (entry) {
    choices.delete("wave");
    if (!entry.mnemonics.includes(form.opcode.value)) choices.delete("opcode");
  }
  remember({ [name]: value });
  update();
};
update();

async function update() {
  const mcpu = choices.get("mcpu") ?? "gfx942";
  const entry = catalogue.find(({ gpu }) => gpu === mcpu);
  const mnemonics = entry?.mnemonics ?? [];
  const usual = mnemonics.find((name) => /_f32_16x16x16_?f16/.test(name));
  const opcode = choices.get("opcode") ?? usual ?? "v_mfma_f32_16x16x16_f16";
  offer(
    form.mcpu,
    catalogue.map(({ gpu, family }) => [gpu, `${gpu} (${family})`]),
    mcpu,
  );
  offer(
    form.opcode,
    mnemonics.map((name) => [name, name]),
    opcode,
  );
  const waves = entry?.waves.map(String) ?? [];
  offer(
    form.wave,
    waves.map((lanes) => [lanes, lanes]),
    choices.get("wave") ?? waves[0],
  );
  for (const input of modifiers) input.value = choices.get(input.name) ?? "0";

  const names = ["wave", ...modifiers.map((input) => input.name)];
  const given = [...choices].filter(([name]) => names.includes(name));
  const report = await view.show(opcode, { mcpu, ...Object.fromEntries(given) });
  if (!report) return;
  // A link may name a MIR opcode, which the list has under its mnemonic.
  form.opcode.value = report.mnemonic;
  form.wave.value = report.wave;
  document.title = `${report.mnemonic} on ${report.gpu} · mirscope`;
  for (const input of modifiers) {
    /** @type {HTMLElement} */ (input.parentElement).hidden = !report.fields.includes(input.name);
  }
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[][]} options each a value and its text
 * @param {string} value
 */
function offer(select, options, value) {
  fill(select, ...options.map(([value, text]) => element("option", { value }, text)));
  select.value = value;
}

/** @param {Record<string, string | null | undefined>} changes */
function remember(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) choices.set(name, value);
    else choices.delete(name);
  }
  history.replaceState(null, "", `?${choices}`);
}
