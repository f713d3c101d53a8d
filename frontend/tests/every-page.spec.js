/** Each page and tab, with markup wherever a user's text can be: it stays text, and axe is content. */

import AxeBuilder from "@axe-core/playwright";
import { expect, sample, test } from "./harness.js";

const MARKUP = "<img id=planted src=x>";
const FILE = `${MARKUP}.mir`;
const PROJECT = "every-page";

/** A sample with markup in its function's name, in a comment and on a line that is no code. */
function planted(name, { isBroken = false } = {}) {
  const unreadable = isBroken ? `    ${MARKUP}\n` : "";
  return sample(name)
    .replace(/^(name: +)\w+/gm, `$1'${MARKUP}'`)
    .replace(/^( +S_ENDPGM.*)\n/m, `${unreadable}$1 ; ${MARKUP}\n`);
}

function log() {
  const printing = (pass, code) =>
    `# *** IR Dump After ${MARKUP} (${pass}) ***:\n# Machine code for function ${MARKUP}: NoPHIs\n\n` +
    `bb.0:\n  ${code}\n\n# End machine code for function ${MARKUP}.\n\n`;
  const code = "%0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec\n  S_ENDPGM 0, implicit %0:vgpr_32";
  return printing("first", "S_ENDPGM 0") + printing("second", code);
}

async function post(request, path, options) {
  const response = await request.post(`/api/v1/${path}`, options);
  expect(response.ok(), await response.text()).toBe(true);
  return response.json();
}

const idOf = (path) => path.slice("/u/".length);

/** Holds a part of what is on show to both rules. */
async function check(page, part = "html") {
  await expect(
    page.locator("#status:visible").or(page.getByText(/^(Loading|Analysing)…$/)),
  ).toHaveCount(0);
  await expect(page.locator("#planted")).toHaveCount(0);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page })
      .include(part)
      .options({ resultTypes: ["violations"] })
      .setLegacyMode();
    if (colorScheme === "dark") axe.withRules(["color-contrast", "link-in-text-block"]);
    const { violations } = await axe.analyze();
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    const found = serious.flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map((node) => `${id} at ${node.target}: ${node.failureSummary}`),
    );
    expect.soft(found, `${page.url()}, ${colorScheme}`).toEqual([]);
  }
}

async function checkPages(page, paths) {
  for (const path of paths) {
    await page.goto(path, { waitUntil: "networkidle" });
    await check(page);
  }
}

async function checkTabs(page, path) {
  await page.goto(path);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(MARKUP);
  await expect(page.getByRole("tab").first()).toBeVisible();
  for (const [index, tab] of (await page.getByRole("tab").all()).entries()) {
    await tab.click();
    await check(page, index === 0 ? "html" : "#stage");
  }
}

test.slow();

test("the explorer", async ({ page, request, upload }) => {
  const path = await upload(FILE, planted("gemm-allocated.mir", { isBroken: true }));
  const line =
    sample("gemm-allocated.mir")
      .split("\n")
      .findIndex((it) => it.includes("V_MFMA")) + 1;
  const data = { notes: [{ line, text: `${MARKUP} @team [x](http://a.example)` }] };
  const { url } = await post(request, `uploads/${idOf(path)}/functions/0/notes`, { data });
  await checkTabs(page, url);
  await expect(page.getByRole("region", { name: "Notes" })).toContainText(MARKUP);
  for (const key of ["?", "c", "y"]) {
    await page.keyboard.press("Escape");
    await page.keyboard.press(key);
    await check(page, "dialog[open]");
  }

  const markdown = page.getByLabel("Markdown", { exact: true });
  await expect(markdown).toHaveValue(/&lt;img id=planted/);
  await expect(markdown).not.toHaveValue(/<img|@team|[^\\]\[x|:\/\/a\.example/);
  const picture = await page.getByRole("link", { name: "SVG" }).getAttribute("href");
  await page.goto(picture.replace("timeline", "lifetimes"));
  await expect(page.locator("text", { hasText: MARKUP })).toHaveCount(2);
  await expect(page.locator("#planted, parsererror")).toHaveCount(0);
});

test("comparisons and passes", async ({ page, request, upload }) => {
  const before = await upload(FILE, planted("gemm.mir"));
  const data = { passes: ["regalloc"], vgprs: 48, agprs: 0 };
  await checkTabs(
    page,
    (await post(request, `uploads/${idOf(before)}/functions/0/runs`, { data })).url,
  );
  const dump = await upload(`${MARKUP}.log`, log());
  await checkPages(page, [dump, `${dump}?step=1`]);
});

test("tables and tests", async ({ page, upload }) => {
  const two = planted("polynomial.mir") + planted("mistakes.mir", { isBroken: true });
  const text = sample("fold-test.mir").replaceAll("scale_and_add", MARKUP);
  const older = await upload(FILE, text.replace("# CHECK-NEXT:   dead", "# COM: dead"));
  const lit = `${await upload(FILE, text)}/test`;
  await checkPages(page, [
    await upload(FILE, two),
    lit,
    `${lit}/runs/1`,
    `${lit}/changes?since=${idOf(older)}`,
  ]);
});

test("projects and verdicts", async ({ page, request }) => {
  const record = (commit, data) => {
    const params = {
      name: FILE,
      commit: `${commit}${MARKUP.replaceAll(" ", "/")}`,
      branch: "main",
    };
    return post(request, `projects/${PROJECT}/runs`, { params, data });
  };
  await record(`a${Date.now()}`, planted("gemm-allocated.mir"));
  const { verdict } = await record(`b${Date.now()}`, planted("gemm-spilling.mir"));
  expect(verdict.markdown).toContain("&lt;img id=planted");
  expect(verdict.markdown).not.toContain("<img");
  await checkPages(page, ["/projects", `/projects/${PROJECT}`, verdict.url]);
});

test("the pages that need no upload", async ({ page }) => {
  await checkPages(page, [
    "/",
    "/layouts",
    "/sign-in",
    "/reference",
    `/u/${encodeURIComponent(MARKUP)}`,
  ]);
});
