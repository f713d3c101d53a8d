import { expect, test } from "./harness.js";

const picture = (page, name) => page.getByRole("img", { name });

test("an element of D, chosen by keyboard, names its inputs and reopens by link", async ({
  page,
  browser,
}) => {
  await page.goto("/layouts");
  await page.getByLabel("Instruction").selectOption("v_mfma_f32_32x32x8_f16");
  await expect(page.getByRole("heading", { level: 2 })).toContainText(
    "32×32×8 f16 → f32, in 32 cycles",
  );
  await page.getByLabel("Colour").selectOption("register");
  for (const key of ["Right", "Right", "Down", "Down", "Down", "Down", "Down"]) {
    await picture(page, "D by row and column").press(`Arrow${key}`);
  }

  const other = await (await browser.newContext()).newPage();
  await other.goto(page.url());
  await expect(other.getByRole("status")).toHaveText(
    "D[5][1] is in r1, lane 33, bits 31:0." +
      "It is C[5][1] + Σ A[5][k] × B[k][1], with A in r0 to r1, lanes 5, 37; " +
      "B in r0 to r1, lanes 1, 33; C in r1, lane 33.",
  );
  await expect(other.getByLabel("Colour")).toHaveValue("register");
});

test("pointing at a register's lane gives the element that it holds", async ({ page }) => {
  await page.goto("/layouts?mcpu=gfx942&opcode=V_SMFMAC_F32_16X16X32_F16_e64&abid=1");
  await expect(page.getByLabel("Instruction")).toHaveValue("v_smfmac_f32_16x16x32_f16");
  await picture(page, "A by register and lane").hover({ position: { x: 24, y: 50 } });
  await expect(page.getByRole("status")).toContainText("A[0][4] is in r1, lane 0, bits 31:0.");
  await picture(page, "K by row and column").press("ArrowDown");
  await expect(page.getByRole("status")).toContainText("K[0][0] is in r0, lane 0, bits 11:8.");
});

test("each GPU offers its own instructions, wave sizes and modifiers", async ({ page }) => {
  await page.goto("/layouts?mcpu=gfx908&opcode=v_mfma_f32_4x4x1f32&cbsz=1&abid=3");
  await expect(
    page.getByText("A is not shown. abid is 3, but here it can be at most 1"),
  ).toBeVisible();
  await page.getByLabel("GPU").selectOption("gfx1100");
  await page.getByLabel("Wave").selectOption("64");
  await expect(page.getByRole("region", { name: "Matrix D" })).toContainText("in 4 registers");
  await expect(page.getByLabel("cbsz")).toBeHidden();
  await expect(page.getByLabel("neg_hi")).toBeVisible();
});

test("an unknown instruction is explained as text", async ({ page }) => {
  await page.goto("/layouts?opcode=<b>x");
  await expect(page.getByRole("alert")).toContainText(
    "`<b>x` is not a matrix instruction of gfx942",
  );
});
