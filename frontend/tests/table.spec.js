import { expect, sample, samplePath, test } from "./harness.js";

const names = (page) => page.locator("#functions tbody tr:visible th");

test("the table sorts and filters, and its link keeps both", async ({ page }) => {
  await page.goto("/");
  await page.locator("#files").setInputFiles(["mistakes.mir", "gemm.mir"].map(samplePath));
  await page.getByRole("button", { name: "VGPRs" }).click();
  await expect(names(page).first()).toHaveText("gemm");
  await page.getByLabel("Filter").fill("MISTAKES l");
  const expected = ["lane_never_written", "killed_too_early", "missing_live_in"];
  await expect(names(page)).toHaveText(expected);

  await page.reload();
  await expect(names(page)).toHaveText(expected);
  await expect(page.getByRole("status").first()).toHaveText("3 of 4");
});

test("a chosen GPU carries over to the function that is opened", async ({ page, upload }) => {
  await page.goto(await upload("mistakes.mir"));
  await page.getByLabel("GPU").selectOption("gfx1100");
  await expect(page.getByRole("cell", { name: "gfx1100" })).toHaveCount(3);
  await names(page).getByText("missing_live_in").click();
  await expect(page).toHaveURL(/\?fn=2&mcpu=gfx1100/);
  await expect(page.locator("#target").getByLabel("GPU")).toHaveValue("gfx1100");
});

test("a line that cannot be read is quoted, and leads to its function", async ({
  page,
  upload,
}) => {
  await page.goto(await upload("k.mir", sample("mistakes.mir").replace("%1.sub1,", "?<b>oops,")));
  await expect(page.locator("#errors mark")).toContainText("?<b>oops");
  await page.locator("#errors").getByRole("link").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("lane_never_written");
});

test("two ticked functions compare, the first as the version before", async ({ page }) => {
  await page.goto("/");
  await page.locator("#files").setInputFiles(["gemm-allocated.mir", "gemm.mir"].map(samplePath));
  for (const row of [1, 0]) await page.getByLabel("Choose to compare").nth(row).check();
  await page.getByRole("button", { name: "Compare the two" }).click();
  await expect(page.getByRole("banner")).toContainText("gemm.mir → gemm-allocated.mir");
  await expect(page.locator(".lead")).toContainText("differ only in physical registers");
});

test("a long table shows its first rows, and sorts and filters them all", async ({
  page,
  upload,
}) => {
  const named = (index) => `---\nname: f${index}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n`;
  await page.goto(
    await upload("k.mir", Array.from({ length: 230 }, (_, at) => named(at)).join("")),
  );
  await expect(names(page)).toHaveCount(200);
  await page.getByLabel("Filter").fill("f229");
  await expect(names(page)).toHaveText(["f229"]);
  await expect(page.getByLabel("Show all rows")).toBeHidden();
  await page.getByLabel("Filter").clear();
  await page.getByRole("button", { name: "Function" }).dblclick();
  await expect(names(page).first()).toHaveText("f229");
  await page.getByLabel("Show all rows").check();
  await expect(names(page)).toHaveCount(230);
});
