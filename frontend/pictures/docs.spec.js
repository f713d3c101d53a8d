/** Takes the pictures of docs/images. It needs llc-22 and the kernels in ../shared. */

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { expect, test } from "../tests/explorer-page.js";
import { sample } from "../tests/harness.js";

async function take(page, name) {
  await expect(page.getByText("Loading…")).toHaveCount(0);
  await page.mouse.move(0, 0);
  await page.waitForLoadState("networkidle");
  await page.screenshot({ path: `../docs/images/${name}.png` });
}

test("explorer", async ({ page, explorer }) => {
  await explorer.open("attention.mir", { suffix: "?lds=12288" });
  await take(page, "explorer");
});

test("lifetimes", async ({ page, explorer }) => {
  await explorer.open("gemm.mir", { suffix: "#view=lifetimes" });
  await page.getByRole("button", { name: "Lanes of" }).first().click();
  await take(page, "lifetimes");
});

test("register file", async ({ page, explorer }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await explorer.open("gemm-spilling.mir", { suffix: "#view=registers" });
  await take(page, "register-file");
});

test("accumulators and waits", async ({ page, explorer }) => {
  // No sample is large enough for its accumulators to move.
  const kernel = "../../shared/kernels/gemm-256x256x64-w4.gfx942.ll";
  const options = ["-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-O3", "-o", "-", kernel];
  const text = execFileSync("llc-22", options, { maxBuffer: 1 << 26 });
  await explorer.open("gemm-256x256.s", { text, suffix: "#view=accumulators&chain=1" });
  await take(page, "accumulators");
  await explorer.tab("Waits").click();
  await take(page, "waits");
});

test("share", async ({ page, explorer }) => {
  await explorer.open("gemm-spilling.mir");
  for (const [index, [keys, text]] of [
    ["p", "Both tiles are live here, with the next one's loads."],
    ["lJJJJJ", "Could this be computed again, and not reloaded?"],
  ].entries()) {
    await page.keyboard.type(`${keys}c${text}\n`);
    await expect(page.locator(".notes li")).toHaveCount(index + 1);
  }
  await page.keyboard.press("y");
  await expect(page.getByLabel("Markdown", { exact: true })).not.toHaveValue("");
  await expect(page.locator("#picture")).toHaveJSProperty("naturalWidth", 1000);
  await take(page, "share");
});

test("project", async ({ page, request }) => {
  const names = ["gemm-allocated", "gemm-spilling"];
  for (const [commit, versions] of ["01", "01", "11", "11", "10", "00", "00", "10"].entries()) {
    const multipart = new FormData();
    for (const [index, file] of ["matmul.mir", "matmul-bias.mir"].entries()) {
      multipart.append("file", new Blob([sample(`${names[versions[index]]}.mir`)]), file);
    }
    multipart.append("file", new Blob([sample("attention.mir")]), "attention.mir");
    const params = { commit: createHash("sha1").update(`${commit}`).digest("hex"), branch: "main" };
    await request.post("/api/v1/projects/kernels/runs", { params, multipart });
  }
  await page.setViewportSize({ width: 1100, height: 690 });
  await page.goto("/projects/kernels");
  await take(page, "project");
});
