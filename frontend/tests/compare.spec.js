import { expect, sample, samplePath, test } from "./harness.js";

const COMPARISON = /\/c\/[0-9a-f]{32}/;
const selected = (page) => page.getByRole("region", { name: "Selected line" });
const lead = (page) => page.locator(".lead");

/** A function that adds `count` constants to a sum, with its registers numbered from `first`. */
function sum(count, first = 0) {
  const lines = Array.from({ length: count }, (_, at) => {
    const [result, input] = [first + at + 1, first + at];
    return `%${result}:vgpr_32 = V_ADD_U32_e32 ${100 + at}, %${input}, implicit $exec`;
  });
  return [`%${first}:vgpr_32 = COPY $vgpr0`, ...lines, `S_ENDPGM 0, implicit %${first + count}`];
}

/** Opens the comparison of two bodies, each a list of lines. */
async function compare({ page, upload }, before, after) {
  const file = (lines) => `name: sum\nbody: |\n  bb.0:\n    ${lines.join("\n    ")}\n`;
  const other = await upload("new.mir", file(after));
  await page.goto(await upload("old.mir", file(before)));
  await page.getByRole("tab", { name: "Compare" }).click();
  await page.getByLabel("Link of the other version").fill(other);
  await page.getByRole("button", { name: "Compare", exact: true }).click();
  await expect(page).toHaveURL(COMPARISON);
}

test("upload, fold, read a remark, and reopen the comparison by link", async ({
  page,
  browser,
}) => {
  await page.goto("/");
  await page.locator("#files").setInputFiles(samplePath("polynomial.mir"));
  await page.getByRole("button", { name: "mac-fold" }).click();
  await expect(page).toHaveURL(COMPARISON);
  await expect(lead(page)).toContainText(/^Peak VGPRs went from 18 to 8.*changed/);

  await page.getByRole("button", { name: /\d+ changes/ }).click();
  await expect(page.locator(".diff-row.remark[aria-current]")).toContainText("constant-bus");
  await page.keyboard.press("r");
  await expect(selected(page).locator(".remark")).toContainText(/V_FMAAK_F32.*2.7557319e-6/);
  await page.getByLabel("Side by side").uncheck();
  const shown = await selected(page).textContent();
  await page.getByRole("button", { name: "Share" }).click();
  const link = await page.getByLabel("Link", { exact: true }).inputValue();

  const fresh = await (await browser.newContext()).newPage();
  await fresh.goto(link);
  await expect(selected(fresh)).toHaveText(shown);
  await expect(fresh.getByLabel("Side by side")).not.toBeChecked();
  await fresh.context().close();
});

test("a result downloads, runs again with other options, and opens like an upload", async ({
  page,
  upload,
}) => {
  await page.goto(await upload("gemm.mir"));
  await page.getByRole("button", { name: "regalloc" }).click();
  await expect(page).toHaveURL(COMPARISON);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).click();
  expect((await download).suggestedFilename()).toBe("gemm.regalloc.mir");

  await page.getByLabel("Waves", { exact: true }).fill("8");
  await page.getByRole("button", { name: "Run", exact: true }).click();
  await expect(lead(page)).toContainText("at 8 waves");
  await expect(page.getByLabel("Waves", { exact: true })).toHaveValue("8");

  await page.getByRole("link", { name: "Explore the result" }).click();
  await expect(page.getByRole("tab", { name: "Register file" })).toBeVisible();
});

test("a pass that refuses says where, and how to get suitable input", async ({ page, upload }) => {
  await page.goto(
    await upload("k.mir", sample("polynomial.mir").replace("V_MUL_F32", "V_MULL_F32")),
  );
  await page.getByRole("button", { name: "mac-fold" }).click();
  await expect(page.locator(".notice.error")).toContainText(/k.mir:\d+: .*V_MULL_F32.*llc /);
});

test("a renumbered copy differs only as plain text", async ({ page, upload }) => {
  await compare({ page, upload }, sum(20), sum(20, 500));
  await expect(lead(page)).toContainText("No change in the code.");
  await page.getByRole("button", { name: "Show 23 lines" }).click();
  await expect(page.locator(".diff-cell mark")).toHaveCount(0);

  await page.getByLabel("Matching").selectOption("text");
  await expect(lead(page)).toContainText("22 instructions changed.");
});

test("a changed operand is marked, and what is far from it is folded", async ({ page, upload }) => {
  await compare(
    { page, upload },
    sum(40),
    sum(40, 7).map((line) => line.replace(" 120,", " 999,")),
  );
  await expect(page.locator(".diff-cell mark")).toHaveText(["120", "999"]);
  await expect(page.locator(".diff-row.fold")).toHaveCount(2);

  await page.keyboard.press("End");
  await expect(page.locator(".diff-row.fold")).toHaveCount(1);
  await expect(page.locator(".diff-row[aria-current]")).toContainText("S_ENDPGM");
});

test("a moved instruction leads to its new place", async ({ page, upload }) => {
  const moved = "%99:sreg_32 = S_MOV_B32 7";
  await compare({ page, upload }, [moved, ...sum(30)], sum(30).toSpliced(-1, 0, moved));
  await expect(lead(page)).toContainText("1 instruction moved.");
  await page.getByRole("button", { name: "Moved to line 35" }).click();
  await expect(page.locator('.diff-row[aria-current] [data-side="1"]')).toContainText(
    "S_MOV_B32 7",
  );
});

test("a register is selected under both its names, in code and lifetimes", async ({
  page,
  upload,
}) => {
  await compare({ page, upload }, sum(1), sum(1, 50));
  await page.getByLabel("Fold").uncheck();
  await page.locator('.diff [data-register="%51"]').first().click();
  await expect(page.locator(".diff .picked")).toHaveText(["%1", "%51", "%1", "%51"]);

  await page.getByRole("tab", { name: "Lifetimes" }).click();
  await page.reload();
  await expect(page.locator(".lifetimes .row[aria-current] code")).toHaveText(["%1", "%51"]);
});
