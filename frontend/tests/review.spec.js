import { mkdirSync, writeFileSync } from "node:fs";
import { sample } from "./harness.js";
import { expect, test } from "./service.js";

/** Records a commit whose build has the GEMM as given, and one kernel that never changes. */
function record(service, commit, branch, gemm) {
  mkdirSync(`${service.folder}/build`, { recursive: true });
  writeFileSync(`${service.folder}/build/gemm.mir`, gemm);
  writeFileSync(`${service.folder}/build/polynomial.mir`, sample("polynomial.mir"));
  const place = ["--project", "kernels", "--commit", commit, "--branch", branch];
  return service.run("upload", "build", ...place);
}

/** The GEMM with 200 more VGPRs that are live across the first matrix instruction of its loop. */
function regressed() {
  const numbers = Array.from({ length: 200 }, (_, index) => `%${9000 + index}`);
  const defs = numbers.map((it) => `    ${it}:vgpr_32 = V_MOV_B32_e32 7, implicit $exec\n`);
  const use = `    S_NOP 0, ${numbers.map((it) => `implicit ${it}`).join(", ")}\n`;
  const plant = (_, start, line) => start + defs.join("") + line + use;
  return sample("gemm.mir").replace(/(^ {2}bb\.8 .*?)(^[^\n]*V_MFMA.*?\n)/ms, plant);
}

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("a planted regression fails CI, and its link opens on the loop", async ({ page, service }) => {
  expect(record(service, "1111111", "main", sample("gemm.mir")).status).toBe(0);
  const { status, stdout } = record(service, "2222222", "topic", regressed());
  expect(status).toBe(1);
  expect(stdout).toMatch(/^\*\*1 of 2 kernels got worse: .* to 1\b/);

  const [kernelLink, verdictLink] = stdout.match(/http:[^)]+/g);
  const loop = "bb.8";
  expect(kernelLink).toContain(`#loop=${loop}`);
  await page.goto(kernelLink);
  const selected = page.getByRole("region", { name: "Selected line" });
  await expect(selected).toContainText(new RegExp(`Added.*in the loop at ${loop}%9000`));
  await expect(page.locator(".diff-row[aria-current]")).toBeInViewport();
  await expect(page.locator("#answer")).toContainText("VGPRs");

  await page.goto(verdictLink);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("2222222 against 1111111");
  await expect(page.locator(".changes li")).toContainText([`In the loop at ${loop}`]);
  await expect(page.locator(".changes a")).toHaveAttribute("href", kernelLink);
});

test("a project needs signing in, and each point opens its comparison", async ({
  page,
  service,
}) => {
  for (const [index, gemm] of [sample("gemm.mir"), regressed(), sample("gemm.mir")].entries()) {
    record(service, `<b>${index}</b>`, "main", gemm);
  }
  await page.goto(`${service.url}/projects/kernels`);
  await signIn(page, "wrong");
  await expect(page.getByRole("alert")).toContainText("unknown here");
  await signIn(page, service.token);

  await expect(page.locator(".lead")).toContainText("At <b>2</b>: ");
  const points = page.locator(".history").first().locator("a");
  await expect(points).toHaveClass(["", "worse", "better"]);
  await points.nth(1).click();
  await expect(page).toHaveURL(/\/c\/\w{32}#/);
  await expect(page.locator("#answer")).toContainText("VGPRs");

  await page.goBack();
  await page.getByLabel("Filter").fill("POLY");
  await page.getByLabel("Chart").selectOption("Instructions");
  await expect(page.locator(".labels")).toHaveText(["Instructions"]);
  await expect(page.locator(".history h2").first()).toContainText("polynomial.mir");

  await page.goto(`${service.url}/sign-in`);
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByText("uploading here needs a token")).toBeVisible();
});

test("what this browser uploaded can be deleted from the home page", async ({ page, service }) => {
  await page.goto(`${service.url}/sign-in`);
  await signIn(page, service.token);
  await page.locator('[data-sample="mistakes.mir"]').click();
  await page.waitForURL(/\/u\//);
  const link = page.url();

  await page.goto(service.url);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Delete mistakes.mir" }).click();
  await expect(page.locator("#recent")).toBeHidden();
  expect((await page.goto(link)).status()).toBe(410);
});

test("a request that takes a while says how far it is", async ({ page, upload }) => {
  const path = await upload("polynomial.mir");
  const progress = { doing: "Analysing", ahead: 3, seconds: 1 };
  await page.route("**/api/v1/work/*", (route) => route.fulfill({ json: progress }));
  const held = new Promise((resolve) => page.route("**/api/v1/uploads/*/functions/0?*", resolve));
  await page.goto(`${path}?fn=0&wave=64`);
  await expect(page.locator(".toast")).toContainText("behind 3 other jobs");
  await (await held).continue();
  await expect(page.locator(".toast")).toHaveCount(0);
});
