/**
 * Compares the frame time of a function of 100,000 instructions with that of one of 1,000.
 *
 * Each gesture is made once a frame. The time between frames cannot fall below the display's
 * 16.7 ms, so the main thread's CPU time for a frame is compared too.
 */

import { generateKernel } from "../tests/generate.js";
import { expect, test } from "../tests/harness.js";

const LENGTHS = [1_000, 100_000];
const FRAMES = 60;
const ROUNDS = 3;
const WORST_RATIO = 2;

const CASES = [
  { view: "pressure", gesture: "scroll", target: ".listing" },
  { view: "pressure", gesture: "drag the scroll bar", target: ".listing" },
  { view: "pressure", gesture: "step", target: ".listing" },
  { view: "pressure", gesture: "zoom", target: ".timeline > .plot:last-child" },
  { view: "lifetimes", gesture: "scroll", target: ".lifetimes .virtual-list" },
  { view: "lifetimes", gesture: "zoom", target: ".lifetimes .virtual-list" },
  { view: "registers", gesture: "zoom", target: ".map .plot", allocated: true },
];

for (const { view, gesture, target, allocated } of CASES) {
  test(`${view}: ${gesture}`, async ({ page, upload }) => {
    const paths = [];
    for (const length of LENGTHS) {
      paths.push(await upload("generated.mir", generateKernel(length, { allocated })));
    }
    const rounds = LENGTHS.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, path] of paths.entries()) {
        await page.goto(`${path}#view=${view}`);
        await expect(page.locator(target)).toBeVisible();
        rounds[index].push(await measure(page, target, gesture));
      }
    }
    for (const figure of ["interval", "cpu"]) {
      const [short, long] = rounds.map((results) => median(results.map((each) => each[figure])));
      const ratio = long / short;
      console.log(
        `  ${figure}: ${short.toFixed(1)} ms, ${long.toFixed(1)} ms, ${ratio.toFixed(2)}x`,
      );
      expect.soft(ratio, figure).toBeLessThanOrEqual(WORST_RATIO);
    }
  });
}

/** Milliseconds for a frame: the median time between two, and the mean CPU time. */
async function measure(page, target, gesture) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const cpu = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
  await page.locator(target).evaluate(perform, { gesture, frames: 10 });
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
      const deltaY = frame < frames / 2 ? -16 : 16;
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
