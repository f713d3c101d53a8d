/**
 * For `cargo xtask service features`. Each line of standard input is a link and a selector. Each
 * line of output is the milliseconds from following the link to the frame after that element shows.
 */

import { createInterface } from "node:readline";
import { chromium } from "@playwright/test";
import config from "../playwright.config.js";

const browser = await chromium.launch(config.use.launchOptions);
const page = await browser.newPage({ viewport: config.use.viewport });
for await (const line of createInterface(process.stdin)) {
  const [link, selector] = line.split("\t");
  await page.goto("about:blank");
  await page.goto(link, { waitUntil: "commit" });
  await page.waitForFunction(
    (selector) => document.readyState !== "loading" && document.querySelector(selector) && true,
    selector,
    { timeout: 120_000 },
  );
  const afterFrame = (resolve) =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
  console.log(await page.evaluate(`new Promise(${afterFrame})`));
}
await browser.close();
