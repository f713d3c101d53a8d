import { readFileSync } from "node:fs";
import { expect, mir, test } from "./explorer-page.js";
import { compare, sample } from "./harness.js";

const LOOP = `
  bb.0:
    %0:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  bb.1:
    %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %2:vgpr_32 = V_MOV_B32_e32 2, implicit $exec
    S_CBRANCH_SCC1 %bb.1, implicit undef $scc
  bb.2:
    S_ENDPGM 0, implicit %0, implicit %1, implicit %2`;

async function save(page, name) {
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name }).click();
  return readFileSync(await (await download).path());
}

async function addNote(page, text) {
  const from = page.url().split("#")[0];
  await page.getByRole("button", { name: "Note", exact: true }).click();
  await page.getByRole("textbox", { name: "Note on" }).fill(text);
  await page.keyboard.press("Enter");
  await page.waitForURL((url) => url.href.split("#")[0] !== from);
}

test("Share gives the link, Markdown and a picture of what is on show", async ({
  page,
  explorer,
}) => {
  await explorer.open("gemm.mir", { suffix: "#view=lifetimes&zoom=100-300&file=sgpr" });
  const first = await page.locator(".lifetime-label code").first().textContent();
  await page.keyboard.press("y");
  const fragment = new URL(page.url()).hash;
  await expect(page.getByLabel("Markdown", { exact: true })).toHaveValue(
    /lifetimes\.png\?zoom=100-300/,
  );
  expect(await page.getByLabel("Markdown", { exact: true }).inputValue()).toContain(`${fragment})`);
  expect((await save(page, "SVG")).toString()).toContain(`>${first}<`);
  expect((await save(page, "PNG")).subarray(1, 4).toString()).toBe("PNG");
});

test("a layout is saved as a picture", async ({ page }) => {
  await page.goto("/layouts?mcpu=gfx1100&colour=register");
  expect((await save(page, "SVG")).toString()).toContain("gfx1100 · wave32");
});

test("a note makes a new link, and the old one stays as it was", async ({ page, explorer }) => {
  await explorer.open("k.mir", { text: mir(LOOP), suffix: "#range=1-3" });
  const old = page.url();
  await addNote(page, "Hoist these");
  const card = page.getByRole("region", { name: "Notes" });
  await expect(card).toContainText("Lines 8 to 9 Hoist these");
  await expect(explorer.row("Hoist these")).toBeVisible();
  await explorer.row("S_ENDPGM").locator(".opcode").click();
  await addNote(page, "Second");
  await expect(card.getByRole("listitem")).toHaveCount(2);
  await card.getByRole("button", { name: "without note 1" }).click();
  await expect(card.getByRole("listitem")).toHaveText([/Line 12 Second/]);

  await page.goto(old);
  await expect(explorer.row("S_ENDPGM")).toBeVisible();
  await expect(card).toHaveCount(0);
});

test("a comparison opens on a loop or a line, and takes notes on either version", async ({
  page,
  request,
  upload,
}) => {
  const changed = LOOP.replace("e32 0", "e32 7").replace("e32 2", "e32 9");
  const before = LOOP.replace("  bb.2:\n", "  bb.2:\n    S_NOP 3\n");
  const path = await compare(
    request,
    await upload("a.mir", mir(before)),
    await upload("b.mir", mir(changed)),
  );
  const selected = page.getByRole("region", { name: "Selected line" });
  await page.goto(`${path}#loop=bb.1`);
  await expect(selected).toContainText("After: line 9, in the loop at bb.1");
  await page.goto(`${path}#line=12`);
  await expect(selected).toContainText("S_ENDPGM");

  await page.keyboard.press("ArrowUp");
  await addNote(page, "Gone");
  await expect(page.getByRole("region", { name: "Notes" })).toContainText("Line 12 before Gone");
  await expect(page.locator(".diff-row:has-text('S_NOP') + .remark")).toContainText("Gone");
});

test.describe("without JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("a link shows its summary and its chart", async ({ page, request, upload }) => {
    const [before, after] = [
      await upload("gemm.mir"),
      await upload("k.mir", sample("gemm-allocated.mir")),
    ];
    for (const path of [before, await compare(request, before, after)]) {
      await page.goto(path);
      await expect(page.getByText(/VGPRs|Occupancy/).first()).toBeVisible();
      await expect(page.getByRole("img")).toHaveJSProperty("naturalWidth", 1000);
      await expect(page.getByRole("button")).toHaveCount(0);
    }
  });
});
