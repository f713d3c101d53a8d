// Runs the commands of docs/projects.md, for a good commit and then for a regression.

import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { parse } from "yaml";
import { samplePath } from "./harness.js";
import { binary, expect, test } from "./service.js";

const page = readFileSync(new URL("../../docs/projects.md", import.meta.url), "utf8");
const example = (heading) => page.split(`### ${heading}\n`)[1].match(/```\w+\n(.*?)```/s)[1];

const COMMITS = [
  { sha: "a".repeat(40), branch: "main", base: "", output: "gemm-allocated.mir" },
  { sha: "b".repeat(40), branch: "topic", base: "a".repeat(40), output: "gemm-spilling.mir" },
];

/** Each gives the job's steps: a command, its variables, and whether it runs after a failure. */
const JOBS = {
  "GitHub Actions": ({ sha, branch, base }, { url, token }) => {
    const context = {
      "vars.MIRSCOPE_SERVER": url,
      "secrets.MIRSCOPE_TOKEN": token,
      "github.event.pull_request.base.sha": base,
    };
    const text = example("GitHub Actions").replace(/\$\{\{ (\S+) \}\}/g, (_, name) =>
      JSON.stringify(context[name] ?? ""),
    );
    const given = { GITHUB_SHA: sha, GITHUB_REF_NAME: branch, GITHUB_BASE_REF: base && "main" };
    const steps = parse(text).jobs.mirscope.steps.filter((step) => step.run);
    return steps.map((step) => [step.run, { ...given, ...step.env }, "if" in step]);
  },
  "GitLab CI": ({ sha, branch, base }, { env }) => {
    const { script, after_script: after } = parse(example("GitLab CI")).mirscope;
    const given = {
      ...env,
      CI_COMMIT_SHA: sha,
      CI_COMMIT_REF_NAME: branch,
      CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
      CI_DEFAULT_BRANCH: "main",
    };
    return [...script, ...after].map((command) => [command, given, after.includes(command)]);
  },
  curl: ({ sha, branch }, { env }) => [[example("curl"), { ...env, COMMIT: sha, BRANCH: branch }]],
};

/** Stand-ins for installing, for the compiler, and for posting the comment. */
const TOOLS = {
  cargo: "true",
  make: 'mkdir -p build && cp "$OUTPUT" build/gemm.mir',
  gh: 'for last; do :; done; cat "$last"',
};

for (const [name, stepsOf] of Object.entries(JOBS)) {
  test(`the ${name} example passes a first commit and fails a regression`, ({ service }) => {
    const tools = `${service.folder}/tools`;
    mkdirSync(tools);
    symlinkSync(binary, `${tools}/mirscope`);
    for (const [tool, script] of Object.entries(TOOLS)) {
      writeFileSync(`${tools}/${tool}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    }
    const statuses = COMMITS.map((commit) => {
      const shared = { PATH: `${tools}:${process.env.PATH}`, OUTPUT: samplePath(commit.output) };
      let status = 0;
      for (const [command, variables, runsAlways] of stepsOf(commit, service)) {
        if (status !== 0 && !runsAlways) continue;
        const options = { cwd: service.folder, env: { ...variables, ...shared }, encoding: "utf8" };
        const step = spawnSync("sh", ["-e", "-c", command], options);
        expect(step.stderr).toBe("");
        status ||= step.status;
      }
      return status;
    });
    expect(statuses).toEqual([0, 1]);
    const verdict = readFileSync(`${service.folder}/verdict.md`, "utf8");
    expect(verdict).toContain("got worse");
    expect(verdict).toContain(`[bbbbbbbb against aaaaaaaa](${service.url}/v/`);
  });
}
