import { expect, sample, test } from "./harness.js";

const TEST = sample("fold-test.mir");
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

test("a test's runs lead to the line that each check matched", async ({ page, upload }) => {
  await page.goto(await upload("fold-test.mir"));
  await page.getByRole("link", { name: "Runs and expected output" }).click();
  await expect(page.locator("#runs .badge")).toHaveText(["passed", "passed", "unsupported"]);
  await page.getByRole("link", { name: "Line 1" }).click();
  await expect(page.locator("#check-13")).toContainText("RESULT is %3.");
  await page.locator("#check-13 a").click();
  await expect(page.locator("#listing :target")).toContainText("V_MADMK_F32 %0, 1078530011");
});

test("a failed check says why, and its text stays text", async ({ page, upload }) => {
  const path = await upload("t.mir", TEST.replace("[[X]], 1078530011", "[[X]], <b>7</b>"));
  await page.goto(`${path}/test/runs/1`);
  await expect(page.locator("#checks tr.error")).toContainText("<b>7</b>");
  await expect(page.locator("#checks tr.error")).toContainText("X is %0.");
});

test("an output of the user's is held to a line that mirscope cannot run", async ({
  page,
  upload,
}) => {
  await page.goto(`${await upload("fold-test.mir")}/test/runs/3`);
  await page.locator("#output").setInputFiles(file("out", "name: scale_and_add\nV_MAC_F32_e32"));
  await expect(page.locator("#verdict .badge")).toHaveText("passed");
  await page.locator("#output").setInputFiles(file("out", "name: scale_and_add\nV_MAD_F32"));
  await expect(page.locator("#verdict .badge")).toHaveText("failed");
});

test("an expected function opens, and compares with the input", async ({ page, upload }) => {
  await page.goto(`${await upload("fold-test.mir")}/test`);
  const row = page.getByRole("row", { name: "scale_and_add" });
  await row.getByRole("link").nth(1).click();
  await expect(page.getByText("%RESULT").first()).toBeVisible();
  await page.goBack();
  await page.getByLabel("Compare scale_and_add, input").check();
  await page.getByLabel("Compare scale_and_add, CHECK,GFX9").check();
  await page.getByRole("button", { name: "Compare", exact: true }).click();
  await expect(page).toHaveURL(/\/c\//);
  await expect(page.getByText("V_MADMK_F32").first()).toBeVisible();
});

test("two versions of a test compare by what they expect", async ({ page, upload }) => {
  const older = TEST.replace("# CHECK-NEXT:   S_ENDPGM", "# CHECK-NEXT: S_NOP 0\n$&");
  await page.goto(`${await upload("fold-test.mir")}/test`);
  await page.locator("#older").setInputFiles(file("old.mir", older));
  await expect(page.locator("#changes .badge")).toHaveText(["better", "better"]);
  await page.getByRole("button", { name: "scale_and_add" }).first().click();
  await expect(page.getByText("1 instruction removed")).toBeVisible();
});
