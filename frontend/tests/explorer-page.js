import { test as base, expect } from "./harness.js";

export { expect };

/** Adds `explorer`, which opens a sample or a text and names the parts of its page. */
export const test = base.extend({
  explorer: async ({ page, upload }, use) => {
    await use({
      ...partsOf(page),
      async open(name, { text, suffix = "" } = {}) {
        await page.goto((await upload(name, text)) + suffix);
        await expect(page.locator("#explorer")).toBeVisible();
      },
    });
  },
});

export function partsOf(page) {
  const selected = page.locator(".listing .instruction[aria-current]");
  return {
    selected,
    selectedLine: selected.locator(".line"),
    chart: page.locator(".timeline > .plot:last-child"),
    live: page.getByRole("region", { name: "Live here" }),
    card: (name) => page.getByRole("region", { name: `Selected ${name}` }),
    tab: (name) => page.getByRole("tab", { name }),
    row: (text) => page.locator(".listing .row", { hasText: text }),
    fragment: () => Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1))),
  };
}

/** A gfx942 function around `body`. The body's first line is line 5 of the file. */
export function mir(body, header = "") {
  const lines = body.replace(/^\n/, "").trimEnd().split("\n");
  const indent = lines[0].search(/\S/);
  const text = lines.map((line) => `  ${line.slice(indent)}`).join("\n");
  return `# RUN: llc -mtriple=amdgcn -mcpu=gfx942 %s\n---\nname: f\nbody: |\n${text}\n${header}\n...\n`;
}
