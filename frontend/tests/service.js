import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { test as base } from "./harness.js";

export { expect } from "./harness.js";

/** The configuration's own server has built it by now. */
export const binary =
  process.env.MIRSCOPE ?? fileURLToPath(new URL("../../target/debug/mirscope", import.meta.url));

/**
 * `test` with `service`: one of the test's own that needs tokens, as behind a proxy. It has its
 * `url`, a `token` of the project "kernels", a `folder` to work in, and `run(...arguments)`.
 */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it.
  service: async ({}, use, testInfo) => {
    const address = `127.0.0.1:${await freePort()}`;
    const [url, folder] = [`http://${address}`, testInfo.outputPath("work")];
    mkdirSync(folder, { recursive: true });
    const env = { PATH: process.env.PATH, MIRSCOPE_DATA: `${folder}/.data`, MIRSCOPE_SERVER: url };
    const server = spawn(binary, ["serve", "--listen", address, "--public-url", url], { env });
    await once(createInterface(server.stdout), "line");
    const run = (...words) => spawnSync(binary, words, { env, cwd: folder, encoding: "utf8" });
    env.MIRSCOPE_TOKEN = run("token", "create", "--project", "kernels").stdout.trim();
    await use({ url, folder, env, run, token: env.MIRSCOPE_TOKEN });
    server.kill();
  },
});

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
