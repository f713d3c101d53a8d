import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";

export { expect };

/**
 * Playwright's `test`, with two additions. `upload(name, text)` stores a file and gives the path
 * of its page. A script error, or anything that the content security policy blocks, fails the test.
 */
export const test = base.extend({
  upload: async ({ request }, use) => {
    await use(async (name, text = sample(name)) => {
      const response = await request.post("/api/v1/uploads", { params: { name }, data: text });
      expect(response.status(), await response.text()).toBe(201);
      return `/u/${(await response.json()).id}`;
    });
  },
  page: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) errors.push(message.text());
    });
    await use(page);
    expect(errors).toEqual([]);
  },
});

/** The path of a file in samples/. */
export function samplePath(name) {
  return fileURLToPath(new URL(`../../samples/${name}`, import.meta.url));
}

/** The text of a file in samples/. */
export function sample(name) {
  return readFileSync(samplePath(name), "utf8");
}

/** The path of the comparison of two uploads, given by their paths. */
export async function compare(request, before, after) {
  const side = (path) => ({ upload: path.slice("/u/".length) });
  const data = { before: side(before), after: side(after) };
  return `/c/${(await (await request.post("/api/v1/comparisons", { data })).json()).id}`;
}
