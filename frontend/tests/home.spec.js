import { expect, sample, samplePath, test } from "./harness.js";

const UPLOAD = /\/u\/[0-9a-f]{32}/;

test.beforeEach(({ page }) => page.goto("/"));

test("a sample opens in one click", async ({ page }) => {
  await page.getByRole("link", { name: "GEMM before allocation" }).click();
  await expect(page).toHaveURL(UPLOAD);
  await expect(page.locator("#answer")).toContainText("VGPRs");
});

test("picked files open as one upload", async ({ page }) => {
  await page.locator("#files").setInputFiles(["gemm.mir", "mistakes.mir"].map(samplePath));
  await expect(page.getByRole("heading", { name: "2 files" })).toBeVisible();
  await expect(page.locator("#functions tbody tr")).toHaveCount(4);
});

test("a dropped file opens", async ({ page }) => {
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "dropped.mir"));
    return transfer;
  }, sample("mistakes.mir"));
  await page.dispatchEvent("h1", "drop", { dataTransfer });
  await expect(page.getByRole("heading", { name: "dropped.mir" })).toBeVisible();
});

test("text that is refused stays in the box, beside the cause", async ({ page }) => {
  const box = page.getByLabel("MIR text");
  await box.fill("define void @f() {\n  ret void\n}");
  await page.getByRole("button", { name: "Open the text" }).click();
  await expect(page.getByRole("alert")).toContainText("LLVM IR");
  await expect(box).toHaveValue(/define void/);

  await box.fill(sample("mistakes.mir"));
  await box.press("Control+Enter");
  await expect(page).toHaveURL(UPLOAD);
});

test("an upload shows its progress and can be cancelled", async ({ page }) => {
  await page.route("/api/v1/uploads", () => {});
  await page.locator("#files").setInputFiles(samplePath("gemm.mir"));
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expect(page.getByRole("status")).toContainText("gemm.mir");
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.getByRole("progressbar")).toBeHidden();
  await expect(page.getByRole("alert")).toBeHidden();
});
