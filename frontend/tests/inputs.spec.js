import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, sample, samplePath, test } from "./harness.js";

const selected = (page) => page.getByRole("region", { name: "Selected line" });
const rows = (page) => page.locator("#passes tbody tr:visible");

const def = (number) => `%${number}:vgpr_32 = V_MOV_B32_e32 ${100 + number}, implicit $exec`;
const use = (number) => `S_NOP ${number}, implicit %${number}:vgpr_32`;

/** A log of `name` after each pass, given as its name and its code. */
function log(passes, name = "k") {
  const printing = ([pass, code]) =>
    `# *** IR Dump After Title (${pass}) ***:\n# Machine code for function ${name}: NoPHIs\n\n` +
    `bb.0:\n  ${code.join("\n  ")}\n  S_ENDPGM 0\n\n# End machine code for function ${name}.\n\n`;
  return passes.map(printing).join("");
}

const SERIAL = [0, 1, 2].flatMap((number) => [def(number), use(number)]);
const HOISTED = [...[0, 1, 2].map(def), ...[0, 1, 2].map(use)];
const PASSES = [
  ["isel", ["S_WAITCNT 0", ...SERIAL]],
  ["dce", SERIAL],
  ["idle", SERIAL],
  ["sched", HOISTED],
  ["waits", ["S_WAITCNT 1", "S_WAITCNT 2", ...HOISTED]],
];

test("a dump leads with the largest jump, and lists the passes that changed it", async ({
  page,
  upload,
}) => {
  await page.goto(await upload("passes.log", log(PASSES)));
  await expect(page.locator(".lead")).toContainText("is at sched, from 1 to 3 vector registers");
  await expect(rows(page)).toHaveText([/^isel/, /^dce/, /^schedlargest jump.*3\+2/, /^waits/]);
  await page.getByLabel("List the passes that changed nothing").check();
  await expect(rows(page)).toHaveCount(5);

  await page.keyboard.press("ArrowDown");
  await expect(page.locator(".legend-curve", { hasText: "Instructions" })).toContainText("9");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Pass", { exact: true })).toHaveValue("4");
});

test("stepping skips unchanged passes and keeps the selection", async ({ page, upload }) => {
  await page.goto(`${await upload("passes.log", log(PASSES))}?step=1#fold=none`);
  await page.locator("#stage .mir", { hasText: "102" }).last().getByText("%2").click();
  await expect(selected(page)).toContainText("102");

  await page.getByRole("button", { name: "Next pass" }).click();
  await expect(page).toHaveURL(/step=3.*reg=before%3A%252/);
  await expect(selected(page)).toContainText("102");
  await page.keyboard.press(">");
  await expect(page.getByRole("button", { name: "Next pass" })).toBeDisabled();
  await expect(selected(page)).toContainText("102");
  await page.keyboard.press("<");
  await expect(page.getByLabel("Pass", { exact: true })).toHaveValue("3");
  await expect(selected(page)).toContainText("102");

  await page.getByRole("link", { name: "Explore the code after it" }).click();
  await page.getByRole("link", { name: "After sched" }).click();
  await expect(page.locator("#passes [aria-current=true]")).toContainText("sched");
});

test("a dump of several functions has one row for each", async ({ page, upload }) => {
  await page.goto(await upload("passes.log", log(PASSES) + log(PASSES.slice(0, 2), "<b>")));
  await expect(page.locator("#functions tbody th")).toHaveText(["k 5 passes", "<b> 2 passes"]);
  await page.getByRole("link", { name: "2 passes" }).click();
  await expect(rows(page)).toHaveText([/^isel/, /^dce/]);
});

test("an excerpt shows its code and its gaps, and no pressure", async ({ page, upload }) => {
  await page.goto(await upload("grep.txt", `12:${def(0)}\n15:${use(0)}\n`));
  await expect(page.locator(".lead")).toContainText("This is an excerpt with gaps.");
  await expect(page.getByText("2 lines are missing before this one.")).toBeVisible();
  await expect(page.getByRole("region", { name: "Pressure timeline" })).toBeHidden();
});

test("a folder of Triton's cache opens as one kernel with its LDS", async ({ page }, info) => {
  const folder = info.outputPath("cache");
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/k.amdgcn`, sample("gemm-allocated.mir"));
  writeFileSync(`${folder}/k.json`, '{"shared": 12288, "target": {"arch": "gfx942"}}');
  writeFileSync(`${folder}/notes.txt`, "Nothing to see.");
  await page.goto("/");
  await page.locator("#folder").setInputFiles(folder);
  await expect(page.getByLabel("LDS", { exact: true })).toHaveValue("12288");
});

test("a dump leads to mirscope's allocation of what LLVM's allocator got", async ({
  page,
  upload,
}) => {
  await page.goto(await upload("passes.log.zst", readFileSync(samplePath("passes.log.zst"))));
  await page.getByRole("button", { name: "Compare LLVM's allocation" }).click();
  await expect(page).toHaveURL(/\/c\//);
});

test("the table says what each piece of an excerpt shows", async ({ page, upload }) => {
  const text = "4 # A: V_MADMK_F32 %5, 1073741824, %7\n20 %8 = V_MAC_F32_e32 %5, %6, %7\n";
  await page.goto(await upload("grep.txt", text));
  await expect(page.locator("#functions .shown").first()).toContainText("(2.0) folded in");
});
