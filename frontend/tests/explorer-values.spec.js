import { expect, mir, test } from "./explorer-page.js";

const LOOP = mir(`
  bb.0:
    %0:areg_128_align2 = IMPLICIT_DEF
    %1:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %2:vreg_96_align2 = IMPLICIT_DEF
    %3:sreg_32 = S_MOV_B32 9
  bb.1:
    %0:areg_128_align2 = V_MFMA_F32_4X4X1F32_e64 %1, %1, %0, 0, 0, 0, implicit $mode, implicit $exec
    %3:sreg_32 = S_ADD_I32 %3, -1, implicit-def $scc
    S_NOP 0
    S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.2:
    S_NOP 0, implicit %2.sub0, implicit %1
    S_ENDPGM 0, implicit %0, implicit %2.sub2`);

test("the live list says why each value is there", async ({ explorer }) => {
  await explorer.open("t.mir", { text: LOOP });
  await explorer.row("S_ADD_I32").click();
  const rows = explorer.live.locator(".virtual-rows > *");
  const cells = await rows.evaluateAll((rows) =>
    rows.map((row) => [...row.childNodes].map((cell) => cell.textContent).join(" ")),
  );
  expect(cells).toEqual([
    "▾ Accumulators 4 AGPR",
    "%0 4 11 2 ↻11 V_MFMA_F32_4X4X1F32_e64",
    "▾ Used in this loop 1 VGPR1 SGPR",
    "%1 1 7 2 ↻11 V_MOV_B32_e32",
    "%3 1 12 1 ↻12 S_ADD_I32",
    "▾ Only passing through 2 VGPR",
    "%2 2/3 8 2 16 IMPLICIT_DEF",
  ]);
});

for (const name of ["attention.mir", "gemm-spilling.mir"]) {
  test(`what is listed adds up to the pressure throughout ${name}`, async ({ page, explorer }) => {
    await explorer.open(name);
    const { listed, needed } = await page.evaluate(async () => {
      const { Model } = await import("/static/js/explorer/model.js");
      const { neededValues, totalSize } = await import("/static/js/explorer/live.js");
      const id = document.getElementById("explorer").dataset.upload;
      const data = await (await fetch(`/api/v1/uploads/${id}/functions/0`)).json();
      const model = new Model(data);
      const values = data.code.text.map((_, instruction) => neededValues(model, instruction));
      return {
        listed: data.pressure.map(({ file }) =>
          values.map((live) => totalSize(live.filter((value) => value.file === file))),
        ),
        needed: data.pressure.map((series) => series.needed),
      };
    });
    expect(needed[0].length).toBeGreaterThan(500);
    expect(listed).toEqual(needed);
  });
}

test("a physical register's uses are those of its present value", async ({ explorer }) => {
  const text = mir(`
    bb.0:
      $vgpr0 = IMPLICIT_DEF
      S_NOP 0, implicit $vgpr0
      $vgpr0 = V_MOV_B32_e32 $vgpr0, implicit $exec
      S_CBRANCH_SCC1 %bb.2, implicit undef $scc
    bb.1:
      S_NOP 1, implicit $vgpr0
      S_ENDPGM 0
    bb.2:
      S_NOP 2, implicit $vgpr0
      S_ENDPGM 0, implicit $vgpr0`);
  await explorer.open("t.mir", { text, suffix: "#at=3" });
  const cells = explorer.live.locator(".virtual-rows .live-row > *");
  await expect(cells).toHaveText(["$vgpr0", "1", "8", "3", /^1[14]$/, "V_MOV_B32_e32"]);
});

test("the registers of a tuple are listed as one value", async ({ explorer }) => {
  const text = mir(`
    bb.0:
      $vgpr0 = IMPLICIT_DEF
      $vgpr1 = IMPLICIT_DEF
      $vgpr2 = IMPLICIT_DEF
      S_NOP 1
      GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec`);
  await explorer.open("t.mir", { text, suffix: "#at=3" });
  await expect(explorer.live.locator(".name")).toHaveText(["$vgpr[0:1]", "$vgpr2"]);
});

test("lifetimes sort, filter and open into lanes", async ({ page, explorer }) => {
  await explorer.open("t.mir", { text: LOOP, suffix: "#view=lifetimes" });
  const names = page.locator(".lifetime-label code");
  await page.getByLabel("Filter registers").fill("%");
  await page.getByLabel("Sort by").selectOption("width");
  await expect(names).toHaveText(["%0", "%2", "%1", "%3"]);
  await page.getByLabel("Register file").selectOption("vgpr");
  await page.getByLabel("Lanes of %2").click();
  await expect(names).toHaveText(["%2", "sub0", "sub1", "sub2", "%1"]);
  await page.reload();
  await expect(names).toHaveText(["%2", "sub0", "sub1", "sub2", "%1"]);
});

test("lifetimes narrow to those that overlap a register", async ({ page, explorer }) => {
  const text = mir(`
    bb.0:
      %0:vgpr_32 = IMPLICIT_DEF
      %1:vgpr_32 = IMPLICIT_DEF
      %2:vgpr_32 = COPY %0
      S_ENDPGM 0, implicit %1, implicit %2`);
  await explorer.open("t.mir", { text, suffix: "#view=lifetimes&sort=name" });
  const names = page.locator(".lifetime-label code");
  await names.getByText("%0").click();
  await page.getByLabel("Which registers").selectOption("overlap");
  await expect(names).toHaveText(["%0", "%1"]);
});

test("the loop table counts what is in a loop", async ({ page, explorer }) => {
  await explorer.open("t.mir", { text: LOOP, suffix: "#view=flow&at=0" });
  const cells = page.getByRole("table", { name: "Loops" }).locator("td");
  await expect(cells).toHaveText(["bb.1", "4", "3", "4", "1", "0", "0", "0", "1", "1", "8", "25"]);
  await cells.getByRole("button").click();
  await expect(explorer.card("instruction")).toContainText("in the loop at bb.1");
});

test("a click on a block of the graph selects it", async ({ page, explorer }) => {
  await explorer.open("t.mir", { text: LOOP, suffix: "#view=flow&at=0" });
  const graph = page.locator(".graph-scroller");
  await graph.click({ position: { x: (await graph.boundingBox()).width / 2, y: 175 } });
  await expect(explorer.card("instruction")).toContainText("bb.2");
});

const SPILLS = mir(
  `
  bb.0:
    $vgpr0 = V_MOV_B32_e32 1, implicit $exec
    SI_SPILL_V32_SAVE killed $vgpr0, %stack.0, $sgpr32, 0, implicit $exec
    $vgpr0 = V_MOV_B32_e32 2, implicit $exec
    SI_SPILL_V32_SAVE killed $vgpr0, %stack.0, $sgpr32, 0, implicit $exec
  bb.1:
    $vgpr1 = SI_SPILL_V32_RESTORE %stack.0, $sgpr32, 0, implicit $exec
    S_ENDPGM 0, implicit $vgpr1`,
  "stack:\n  - { id: 0, type: spill-slot, size: 4, alignment: 4 }",
);

test("a reload leads to its spill and its value", async ({ explorer }) => {
  await explorer.open("t.mir", { text: SPILLS });
  await explorer.row("RESTORE").locator(".opcode").click();
  await expect(explorer.card("instruction").locator("dl")).toHaveText("Spilled at9Value from8");
  await explorer.card("instruction").getByRole("button", { name: "8" }).click();
  await expect(explorer.selected).toContainText("V_MOV_B32_e32 2");
});

test("the register file's map selects what is under the pointer", async ({ page, explorer }) => {
  await explorer.open("t.mir", { text: SPILLS, suffix: "#view=registers&file=vgpr" });
  const map = await page.locator(".map .plot").boundingBox();
  const label = await page.locator(".map .tick", { hasText: "v1" }).boundingBox();
  await page.mouse.click(map.x + 0.8 * map.width, label.y + label.height / 2);
  await expect(explorer.card("register")).toContainText("$vgpr1");
  await expect(explorer.card("instruction")).toContainText("RESTORE");
});
