import { expect, sample, samplePath, test } from "./harness.js";

const lead = (page) => page.locator(".lead");
const card = (page) => page.getByRole("region", { name: "Selected register" });
const row = (page, whose) => page.locator(".traffic tr", { hasText: whose }).locator("td");

/** Runs regalloc on an upload through REST, and opens the comparison. */
async function allocate({ page, request }, path, limits = {}) {
  const runs = `/api/v1/uploads/${path.slice(3)}/functions/0/runs`;
  const response = await request.post(runs, { data: { passes: ["regalloc"], ...limits } });
  await page.goto(`/c/${(await response.json()).id}`);
}

/** `%0` lives across a loop that needs both of two VGPRs. */
const SQUEEZED = `name: squeezed
body: |
  bb.0:
    S_NOP 0, implicit-def %0:vgpr_32
  bb.1:
    S_NOP 1, implicit-def %1:vreg_64
    S_NOP 2, implicit %1
    S_CBRANCH_SCC1 %bb.1, implicit undef $scc
  bb.2:
    S_ENDPGM 0, implicit %0
`;

test("a spill leads to its reason and its places, and the link reopens them", async ({
  page,
  request,
  upload,
}) => {
  await allocate({ page, request }, await upload("k.mir", SQUEEZED), { vgprs: 2 });
  await expect(lead(page)).toContainText("mirscope's allocator has a spill traffic of 2 dwords");
  await expect(row(page, "Floor").first()).toHaveText("2");
  const reasons = page.getByRole("region", { name: "Reasons" });
  await expect(reasons.locator(".virtual-rows")).toHaveText(/^%0\s*1\s*scratch\s*Peak/);

  await reasons.getByRole("button", { name: "%0" }).click();
  const places = ["in v0", /spilled to %stack.0 · Peak at \d+/, "reloaded into v0"];
  await expect(card(page).locator("dd")).toHaveText(places);
  await page.reload();
  await expect(card(page).locator("dd")).toHaveText(places);
  await expect(page.locator(".stay-rows .row")).toHaveText(["%0spilled", "%1v[0:1]"]);
  await page.getByLabel("Which registers").selectOption("spilled");
  await expect(page.locator(".stay-rows .row")).toHaveCount(1);
});

test("a physical register says which virtual one it holds", async ({ page, request, upload }) => {
  await allocate({ page, request }, await upload("k.mir", SQUEEZED), { vgprs: 2 });
  await page.getByRole("tab", { name: "Code" }).click();
  await page
    .locator(".diff-row", { hasText: "S_NOP 2" })
    .locator('[data-side="1"] [data-register]')
    .click();
  await expect(card(page).locator("dt")).toHaveText(["%1"]);
  await page.getByRole("tab", { name: "Register file" }).click();
  await expect(page.locator(".map-labels .bank")).toContainText(["2 VGPRs", "1 stack slot"]);
});

test("a column of the occupancy chart runs the allocator again", async ({
  page,
  request,
  upload,
}) => {
  await allocate({ page, request }, await upload("gemm.mir"));
  await expect(lead(page)).toContainText("needs no scratch at 7 waves");
  const column = page.getByRole("button", { name: /^8 waves: spill traffic/ });
  const [, traffic] = /traffic (\d+)/.exec(await column.getAttribute("aria-label"));
  await column.click();
  await expect(lead(page)).toContainText("at 8 waves");
  await expect(row(page, "mirscope's").first()).toHaveText(traffic);
  await expect(page.locator(".step[aria-current] .waves")).toHaveText("8");
});

test("LLVM's allocation in the same upload stands beside ours", async ({ page, request }) => {
  const multipart = new FormData();
  for (const name of ["gemm.mir", "gemm-allocated.mir"])
    multipart.append("file", new File([sample(name)], name));
  const { id } = await (await request.post("/api/v1/uploads", { multipart })).json();
  await allocate({ page, request }, `/u/${id}`);
  await expect(lead(page)).toContainText("LLVM's allocation needs none");
  await expect(page.locator(".llvm-source")).toContainText("from gemm-allocated.mir");
});

test("LLVM's allocation is added by link or file, and the page's link hides its upload", async ({
  page,
  request,
  upload,
}) => {
  await allocate({ page, request }, await upload("gemm.mir"));
  await page.locator(".llvm-source [type=file]").setInputFiles(samplePath("gemm-spilling.mir"));
  await expect(page.locator(".notice.error:visible")).toContainText(
    "is not LLVM's allocation of gemm",
  );

  const theirs = await upload("gemm-allocated.mir");
  await page.getByLabel("Link of LLVM's allocation").fill(theirs);
  await page.getByRole("button", { name: "Add" }).click();
  await expect(page).toHaveURL(/llvm=/);
  expect(page.url()).not.toContain(theirs.slice(3));
  await page.reload();
  await expect(row(page, "LLVM's").first()).toHaveText("0");

  await page.getByRole("button", { name: /^8 waves/ }).click();
  await expect(lead(page)).toContainText(/at 8 waves.*LLVM's allocation needs none at 7 waves/);
  await page.getByRole("button", { name: "Remove" }).click();
  await expect(lead(page)).not.toContainText("LLVM");
});
