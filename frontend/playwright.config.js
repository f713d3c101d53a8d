import { execSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const mirscope = process.env.MIRSCOPE ?? "cargo run --quiet --package mirscope --";
const chromium = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();

export default defineConfig({
  testDir: "tests",
  forbidOnly: Boolean(process.env.CI),
  fullyParallel: true,
  workers: 2,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 15_000 },
  use: {
    baseURL: process.env.MIRSCOPE_URL,
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: chromium },
    screenshot: "only-on-failure",
  },
  webServer: {
    command: `${mirscope} serve --listen 127.0.0.1:0 --data test-results/data`,
    // Playwright puts the named group into the environment, as MIRSCOPE_URL.
    wait: { stdout: /(?<mirscope_url>http:\/\/\S+)/ },
    timeout: 900_000,
  },
});
