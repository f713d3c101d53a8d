import { expect, mir, test } from "./explorer-page.js";

const A = (first) => `$${[0, 1, 2, 3].map((part) => `agpr${first + part}`).join("_")}`;
const mfma = (first) =>
  `${A(first)} = V_MFMA_F32_16X16X4F32_e64 $vgpr0, $vgpr1, ${A(first)}, 0, 0, 0, implicit $mode, implicit $exec`;

const LOOP = mir(
  `
  bb.0:
    ${mfma(0)}
    ${A(4)} = SI_SPILL_A128_RESTORE %stack.0, $sgpr32, 0, implicit $exec
    ${mfma(4)}
    SI_SPILL_A128_SAVE ${A(4)}, %stack.0, $sgpr32, 0, implicit $exec
    S_CBRANCH_SCC1 %bb.0, implicit undef $scc
  bb.1:
    S_ENDPGM 0`,
  "stack:\n  - { id: 0, type: spill-slot, size: 16 }",
);

/** The page that a link to the present one opens in a new profile. */
async function reopen(page, browser, part) {
  await expect(page).toHaveURL(part);
  const other = await browser.newPage();
  await other.goto(page.url());
  return other;
}

test("the accumulator that spills in the loop comes first, and a link keeps it selected", async ({
  page,
  browser,
  explorer,
}) => {
  await explorer.open("loop.mir", { text: LOOP });
  await explorer.tab("Accumulators").click();
  await expect(page.locator(".view-answer")).toHaveText(
    "Of 2 accumulators, 1 spills (8 dwords) in each iteration of the loop at bb.0.",
  );
  const rows = page.locator(".chain-label");
  await expect(rows).toHaveText(["2: a[4:7]spills 8", "1: a[0:3]no cost in loops"]);
  await rows.first().click();

  const other = await reopen(page, browser, /chain=2/);
  await expect(other.locator(".view-detail")).toContainText(
    "it is spilled (4 dwords stored, 4 reloaded)",
  );
});

test("a layout has the instruction's own registers, and a link keeps its element", async ({
  page,
  browser,
  explorer,
}) => {
  await explorer.open("loop.mir", { text: LOOP, suffix: "#view=layout&at=0&element=D.0.2.0" });
  await expect(page.locator(".layout-answer")).toContainText("a2");
  await page.getByRole("button", { name: "Next matrix instruction" }).click();

  const other = await reopen(page, browser, /at=2/);
  await expect(other.locator(".layout-answer")).toContainText("a6");
});

test("an s_nop has its reason, and a link opens on it", async ({ page, browser, explorer }) => {
  const text = `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
    v_mov_b32 v0, 0
    s_nop 1
    v_mfma_f32_16x16x4_f32 a[0:3], v0, v1, a[0:3]
    v_accvgpr_read_b32 v2, a0
    s_endpgm`;
  await explorer.open("k.s", { text, suffix: "#view=waits" });
  await expect(page.locator(".view-answer")).toContainText("The code lacks 10 wait states");
  await explorer.row("v_accvgpr_read").getByText("a0").click();
  await expect(explorer.card("register")).toContainText("$agpr0");
  await explorer.row("s_nop 1").click();

  const other = await reopen(page, browser, /at=1/);
  await expect(other.locator(".view-detail")).toContainText("Producer: line 2");
  await expect(other.locator(".view-detail")).toContainText("Consumer: line 4");
});

test("another GPU's hazards are said not to be checked", async ({ page, explorer }) => {
  await explorer.open("loop.mir", { text: LOOP, suffix: "?mcpu=gfx900#view=waits" });
  await expect(page.locator(".view-answer")).toContainText("hazards are not checked on gfx900");
});
