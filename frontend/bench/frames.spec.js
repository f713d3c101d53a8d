/**
 * Compares the frame time of a function of 100,000 instructions with that of one of 1,000.
 *
 * Each gesture is made once a frame. The time between frames cannot fall below the display's
 * 16.7 ms, so the main thread's CPU time for a frame is compared too.
 */

import { generateKernel } from "../tests/generate.js";
import { expect, test } from "../tests/harness.js";

const LENGTHS = [1_000, 100_000];
const FRAMES = 30;
const ROUNDS = 3;
const WORST_RATIO = 2;

const CASES = [
  { view: "Pressure", gesture: "scroll", target: ".listing" },
  { view: "Pressure", gesture: "drag the scroll bar", target: ".listing" },
  { view: "Pressure", gesture: "step", target: ".listing" },
  { view: "Pressure", gesture: "zoom", target: ".timeline > .plot:last-child" },
  { view: "Lifetimes", gesture: "scroll", target: ".lifetimes .virtual-list" },
  { view: "Lifetimes", gesture: "zoom", target: ".lifetimes .virtual-list" },
  { view: "Register file", gesture: "zoom", target: ".map .plot", allocated: true },
];

const STAY_ROWS = { view: "Where registers went", target: ".stay-rows .virtual-list" };
const ALLOCATION_CASES = [
  { view: "Spills", gesture: "scroll", target: ".reasons .virtual-list" },
  { ...STAY_ROWS, gesture: "scroll" },
  { ...STAY_ROWS, gesture: "zoom" },
  { view: "Register file", gesture: "zoom", target: ".map .plot" },
];

for (const allocated of [false, true]) {
  test(allocated ? "after allocation" : "before allocation", async ({ browser, upload }) => {
    const pages = [];
    for (const length of LENGTHS) {
      // A window each, since a tab in the background gets few frames.
      const page = await browser.newPage();
      await page.goto(await upload("generated.mir", generateKernel(length, { allocated })));
      pages.push(page);
    }
    for (const each of CASES.filter((each) => Boolean(each.allocated) === allocated)) {
      await compare(pages, each);
    }
    for (const page of pages) await page.close();
  });
}

test("an allocation", async ({ browser, request, upload }) => {
  const pages = [];
  for (const length of LENGTHS) {
    // Its last instruction would need more registers at once than the budget has.
    const text = generateKernel(length).replace(/S_ENDPGM.*/, "S_ENDPGM 0");
    const id = (await upload("generated.mir", text)).replace("/u/", "");
    const data = { passes: ["regalloc"] };
    const run = await request.post(`/api/v1/uploads/${id}/functions/0/runs`, { data, timeout: 0 });
    expect(run.status(), await run.text()).toBe(201);
    const page = await browser.newPage();
    await page.goto(`/c/${(await run.json()).id}`);
    pages.push(page);
  }
  for (const each of ALLOCATION_CASES) await compare(pages, each);
  for (const page of pages) await page.close();
});

/** The pages take turns, so that a busy spell of the machine falls on both. */
async function compare(pages, { view, gesture, target }) {
  const rounds = pages.map(() => []);
  for (const page of pages) await page.getByRole("tab", { name: view }).click();
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, page] of pages.entries()) {
      rounds[index].push(await measure(page, target, gesture));
    }
  }
  for (const figure of ["interval", "cpu"]) {
    const [short, long] = rounds.map((results) => median(results.map((each) => each[figure])));
    const label = `${view}, ${gesture}, ${figure}`;
    const ratio = long / short;
    console.log(`${label}: ${short.toFixed(1)} ms, ${long.toFixed(1)} ms, ${ratio.toFixed(2)}x`);
    expect.soft(ratio, label).toBeLessThanOrEqual(WORST_RATIO);
  }
}

/** Milliseconds for a frame: the median time between two, and the mean CPU time. */
async function measure(page, target, gesture) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const cpu = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
  await page.locator(target).evaluate(perform, { gesture, frames: 4 });
  const before = await cpu();
  const intervals = await page.locator(target).evaluate(perform, { gesture, frames: FRAMES });
  const result = { interval: median(intervals), cpu: ((await cpu()) - before) / FRAMES };
  await session.detach();
  return result;
}

/** Runs in the page. The gesture goes one way for half of the frames, and then back. */
async function perform(node, { gesture, frames }) {
  const nextFrame = () => new Promise(requestAnimationFrame);
  const box = node.getBoundingClientRect();
  const pointer = { clientX: box.left + 0.6 * box.width, clientY: box.top + box.height / 2 };
  const intervals = [];
  let previous = await nextFrame();
  for (let frame = 0; frame < frames; frame++) {
    const progress = 1 - Math.abs((2 * (frame + 1)) / frames - 1);
    if (gesture === "zoom") {
      const deltaY = frame < frames / 2 ? -32 : 32;
      node.dispatchEvent(new WheelEvent("wheel", { ...pointer, deltaY, ctrlKey: true }));
    } else if (gesture === "step") {
      const key = frame < frames / 2 ? "ArrowDown" : "ArrowUp";
      node.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    } else {
      node.scrollTop = progress * (gesture === "scroll" ? 60 * frames : node.scrollHeight);
    }
    const now = await nextFrame();
    intervals.push(now - previous);
    previous = now;
  }
  return intervals;
}

function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
