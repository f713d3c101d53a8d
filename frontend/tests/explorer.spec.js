import { expect, mir, partsOf, test } from "./explorer-page.js";
import { generateKernel } from "./generate.js";
import { samplePath } from "./harness.js";

test("a link opens on the same view in a fresh profile", async ({ page, browser, explorer }) => {
  await page.goto("/");
  await page.locator("#files").setInputFiles(samplePath("gemm.mir"));
  await expect(explorer.selected).toContainText("peak");
  await page.keyboard.press("Home");
  await expect(explorer.selected).not.toContainText("peak");
  await page.getByRole("button", { name: "Go to the peak" }).click();
  await expect(explorer.selected).toContainText("peak");
  await page.keyboard.press("ArrowDown");
  await explorer.live.locator(".name").nth(1).click();
  await page.keyboard.press("w");
  await explorer.tab("Lifetimes").click();
  await page.getByRole("button", { name: "Share" }).click();
  const link = await page.getByLabel("Link", { exact: true }).inputValue();
  await page.keyboard.press("Escape");

  const profile = await browser.newContext();
  const other = await profile.newPage();
  await other.goto(link);
  const opened = partsOf(other);
  await expect(opened.tab("Lifetimes")).toHaveAttribute("aria-selected", "true");
  for (const card of ["instruction", "register"]) {
    await expect(opened.card(card)).toHaveText(await explorer.card(card).textContent());
  }
  const [here, there] = await Promise.all(
    [page, other].map((each) => each.locator(".overview-window").boundingBox()),
  );
  expect(there.x).toBeCloseTo(here.x, 0);
  expect(there.width).toBeCloseTo(here.width, 0);
  await profile.close();
});

test("a fragment that makes no sense is ignored", async ({ page, explorer }) => {
  const suffix = "#view=x&at=99999999&reg=$vgpr[9:2]&zoom=9-1&range=a-b&sort=constructor&open=%25";
  await explorer.open("gemm.mir", { suffix });
  await expect(explorer.selected).toContainText("peak");
  await explorer.tab("Lifetimes").click();
  await expect(page.locator(".lifetime-label").first()).toBeVisible();
});

test("Back undoes a jump", async ({ page, explorer }) => {
  await explorer.open("gemm.mir", { suffix: "#at=3" });
  const line = await explorer.selectedLine.textContent();
  await page.keyboard.press("p");
  await expect(explorer.selected).toContainText("peak");
  await page.goBack();
  await expect(explorer.selectedLine).toHaveText(line);
});

test("the timeline selects, takes a range and zooms", async ({ page, explorer }) => {
  await explorer.open("g.mir", { text: generateKernel(1000) });
  const { x, y, width } = await explorer.chart.boundingBox();
  await page.mouse.click(x + width / 4, y + 60);
  await expect.poll(() => Math.abs(explorer.fragment().at - 250)).toBeLessThanOrEqual(2);
  await expect(explorer.selected).toBeInViewport();

  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 60, { steps: 3 });
  await page.mouse.up();
  await expect(explorer.card("range")).toContainText(/2[45]\d instructions/);
  await page.keyboard.press("z");
  await expect(page).toHaveURL(/range=([\d-]+)&zoom=\1$/);

  await page.mouse.wheel(0, 150);
  await expect.poll(() => explorer.fragment().zoom).not.toBe(explorer.fragment().range);
  await page.keyboard.press("0");
  await expect(page).not.toHaveURL(/zoom/);
});

test("only the rows in view exist, to the last one", async ({ page, explorer }) => {
  await explorer.open("g.mir", { text: generateKernel(20_000) });
  await page.keyboard.press("End");
  await expect(explorer.selected).toContainText("S_ENDPGM");
  await expect(explorer.selected).toBeInViewport();
  expect(await page.locator(".listing .row").count()).toBeLessThan(60);
});

const TUPLES = mir(`
  bb.0:
    renamable $vgpr0_vgpr1_vgpr2_vgpr3 = IMPLICIT_DEF
    $vgpr4 = V_MOV_B32_e32 $vgpr1, implicit $exec
    $vgpr10 = V_MOV_B32_e32 $vgpr4, implicit $exec
    S_ENDPGM 0, implicit $vgpr2_vgpr3, implicit $vgpr10`);

test("a register lights up with all that overlap it", async ({ page, explorer }) => {
  await explorer.open("t.mir", { text: TUPLES });
  await page.locator(".listing").getByText("$vgpr[0:3]").click();
  const lit = page.locator(".listing .picked");
  await expect(lit).toHaveText(["$vgpr[0:3]", "$vgpr1", "$vgpr[2:3]"]);
  await page.keyboard.press("Escape");
  await expect(lit).toHaveCount(0);
});

test("a copy has the text as it was uploaded", async ({ page, context, explorer }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await explorer.open("t.mir", { text: TUPLES });
  await explorer.row("IMPLICIT_DEF").click();
  await explorer.row("$vgpr4 =").click({ modifiers: ["Shift"] });
  await page.keyboard.press("Control+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    "  renamable $vgpr0_vgpr1_vgpr2_vgpr3 = IMPLICIT_DEF\n" +
      "  $vgpr4 = V_MOV_B32_e32 $vgpr1, implicit $exec\n",
  );
});

test("search finds text, registers inside tuples, and lines", async ({ page, explorer }) => {
  await explorer.open("t.mir", { text: TUPLES });
  await page.keyboard.press("/");
  for (const [query, status, line] of [
    ["v_mov", "1 of 2 matches", "7"],
    ["v1", "1 of 2 matches", "6"],
    [":9", "1 of 1 match", "9"],
  ]) {
    await page.getByLabel("Search").fill(query);
    await page.keyboard.press("Enter");
    await expect(page.locator("search output")).toHaveText(status);
    await expect(explorer.selectedLine).toHaveText(line);
  }
});

test("? lists the keys", async ({ page, explorer }) => {
  await explorer.open("t.mir", { text: TUPLES });
  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Next, previous block");
});

test("a finding is marked in place and leads to its other end", async ({ page, explorer }) => {
  await explorer.open("mistakes.mir", { suffix: "?fn=0" });
  const message = page.locator(".listing .instruction:has-text('killed %0') + .message.warning");
  await message.getByRole("button").click();
  await expect(explorer.selected).toContainText("V_MUL_F32");
  await explorer.tab("Findings").click();
  await expect(page.locator(".finding")).toContainText("killed %0");
});

test("a line that cannot be read is marked, and stays text", async ({ page, explorer }) => {
  const text = mir(`
    bb.0:
      %0:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
      <img src=x onerror=alert(1)>
      S_ENDPGM 0, implicit %0`);
  await explorer.open("t.mir", { text });
  await expect(page.locator(".listing .row:has-text('<img src') + .message.error")).toBeVisible();
  await expect(page.locator("main img")).toHaveCount(0);
});

test("changing the GPU keeps the selection", async ({ page, explorer }) => {
  await explorer.open("gemm.mir", { suffix: "#at=40" });
  const line = await explorer.selectedLine.textContent();
  await expect(page.getByRole("form", { name: "Target" })).toContainText("attribute");
  await page.getByLabel("GPU").selectOption("gfx908");
  await expect(page).toHaveURL(/mcpu=gfx908/);
  await expect(page.getByRole("form", { name: "Target" })).toContainText("your choice");
  await expect(explorer.selectedLine).toHaveText(line);
});

test("dynamic LDS makes occupancy a bound until its size is given", async ({ page, explorer }) => {
  await explorer.open("gemm.mir");
  await expect(page.locator(".budget")).toContainText("at most");
  await page.getByLabel("LDS").fill("65536");
  await page.keyboard.press("Enter");
  await expect(page.locator(".budget")).toContainText(/1 wave.*LDS/);
  await expect(page.locator(".budget summary")).not.toContainText("at most");
});

test("another target gets no GPU figures", async ({ page, explorer }) => {
  const text = `---
name: sum
body: |
  bb.0:
    %0:gr32 = COPY $edi
  bb.1:
    %0:gr32 = ADD32rr %0, %0, implicit-def $eflags
    JCC_1 %bb.1, 5, implicit $eflags
  bb.2:
    RET 0, %0
...
`;
  await explorer.open("x86.mir", { text });
  await expect(explorer.row("ADD32rr")).toBeVisible();
  await explorer.tab("Lifetimes").click();
  await expect(page.locator(".lifetime-label")).toHaveText(/%0\s*gr32/);
  await explorer.tab("Control flow").click();
  await expect(page.getByRole("table", { name: "Loops" })).toContainText("bb.1");
  await expect(page.locator("#explorer")).not.toContainText(/[VAS]GPR|wave/);
});

test("a function without instructions opens in every view", async ({ page, explorer }) => {
  await explorer.open("t.mir", { text: mir("bb.0:") });
  for (const key of ["2", "3", "1", "p", "j", "w", "]", "End"]) await page.keyboard.press(key);
  await explorer.chart.click();
  await expect(page.getByText("This function has no instructions.").first()).toBeVisible();
});

test("every view fits a phone", async ({ page, explorer }) => {
  await page.setViewportSize({ width: 375, height: 740 });
  await explorer.open("gemm-spilling.mir");
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  }
});

test("a fault in the code is part of the answer", async ({ page, explorer }) => {
  await explorer.open("mistakes.mir", { suffix: "?fn=0" });
  await expect(page.locator("#answer")).toContainText("1 fault on line 13: %0 is marked `killed`");
  await page.getByRole("button", { name: "1 fault" }).click();
  await expect(explorer.tab("Findings")).toHaveAttribute("aria-selected", "true");
});

test("on a phone, each tab is in sight, and Waits opens on an arc", async ({ page, explorer }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await explorer.open("gemm-assembly.s", { suffix: "#view=waits" });
  for (const tab of await page.getByRole("tab").all())
    await expect(tab).toBeInViewport({ ratio: 1 });
  await expect(page.getByRole("img", { name: "Arcs" })).toBeVisible();
  await expect(page.locator(".view-detail")).toContainText("Producer: line");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});
