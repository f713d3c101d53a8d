/** The pages of a lit test. The server draws them, and this sends what the user picks. */

import { request, upload } from "../api.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const problem = /** @type {HTMLElement} */ (document.getElementById("problem"));
const own = main.dataset.upload;

/**
 * The ticked cells in the order of ticking, which makes the first the version before.
 * @type {HTMLInputElement[]}
 */
let ticked = [];

document.addEventListener("change", ({ target }) => {
  const input = /** @type {HTMLInputElement} */ (target);
  const file = input.files?.[0];
  if (input.closest("td")) tick(input);
  else if (input.id === "release") visit(location.pathname, { llvm: input.value });
  else if (file && input.id === "older") attempt(compareWithOlder(file));
  else if (file && input.id === "output") attempt(check(file));
});

main.addEventListener("click", ({ target }) => {
  const { id, dataset } = /** @type {HTMLElement} */ (target);
  const older = document.getElementById("changes")?.dataset.older;
  if (id === "compare") attempt(compare(own, ticked[0]?.value, ticked[1]?.value));
  else if (dataset.before) attempt(compare(older, dataset.before, dataset.after));
});

// Going back restores the ticks, but not the order in which they were made.
addEventListener("pageshow", () => {
  for (const box of main.querySelectorAll("input")) if (box.checked && box.closest("td")) tick(box);
});

/** @param {HTMLInputElement} box */
function tick(box) {
  ticked = [...ticked.filter((other) => other !== box), ...(box.checked ? [box] : [])];
  for (const oldest of ticked.splice(0, ticked.length - 2)) oldest.checked = false;
  document.getElementById("compare")?.toggleAttribute("disabled", ticked.length < 2);
  const hints = [
    "Tick two cells to compare them.",
    "Tick one more.",
    "The first is shown as before.",
  ];
  document.getElementById("ticked")?.replaceChildren(hints[ticked.length] ?? "");
}

/**
 * @param {string | undefined} earlier The upload that has the function before.
 * @param {string | undefined} before
 * @param {string | undefined} after
 */
async function compare(earlier, before, after) {
  const { id } = await request("/api/v1/comparisons", {
    before: { upload: earlier, function: Number(before) },
    after: { upload: own, function: Number(after) },
  });
  location.assign(`/c/${id}`);
}

/** @param {File} file */
async function compareWithOlder(file) {
  visit(`/u/${own}/test/changes`, { since: (await upload([file])).id });
}

/**
 * The result is not stored, so it replaces the page's content and has no link of its own.
 * @param {File} file
 */
async function check(file) {
  const response = await fetch(location.href, { method: "POST", body: file });
  const reply = new DOMParser().parseFromString(await response.text(), "text/html");
  main.replaceChildren(...(reply.querySelector("main") ?? reply.body).childNodes);
}

/**
 * @param {string} path
 * @param {Record<string, string>} changes To the present query.
 */
function visit(path, changes) {
  const query = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
  location.assign(`${path}?${new URLSearchParams(query)}`);
}

/** @param {Promise<void>} action */
function attempt(action) {
  problem.hidden = true;
  action.catch((error) => {
    problem.textContent = error.message;
    problem.hidden = false;
  });
}
