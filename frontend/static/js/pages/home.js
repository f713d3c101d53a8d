/** The home page: every way of handing over text ends in one upload. */

import { upload } from "../api.js";
import { byId } from "../draw/dom.js";
import { droppedFiles, pickedFiles } from "../folders.js";
import { showRecent } from "../recent.js";

const picker = /** @type {HTMLInputElement} */ (byId("files"));
const folderPicker = /** @type {HTMLInputElement} */ (byId("folder"));
const pasted = /** @type {HTMLTextAreaElement} */ (byId("text"));
const progress = byId("progress");
const bar = /** @type {HTMLProgressElement} */ (byId("bar"));
const stage = byId("stage");
const failure = byId("failure");

/** The upload in progress. */
let current = new AbortController();

addEventListener("pageshow", () => showRecent(byId("recent")));

byId("pick").addEventListener("click", () => picker.click());
byId("pick-folder").addEventListener("click", () => folderPicker.click());
byId("cancel").addEventListener("click", cancel);

picker.addEventListener("change", () => {
  open([...(picker.files ?? [])]);
  // Otherwise choosing the same file again, after mending it, would be no change.
  picker.value = "";
});

folderPicker.addEventListener("change", () => {
  if (folderPicker.files) open(pickedFiles(folderPicker.files));
  folderPicker.value = "";
});

byId("paste").addEventListener("submit", (event) => {
  event.preventDefault();
  openText(pasted.value);
});

pasted.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) pasted.form?.requestSubmit();
});

// Outside the box, pasting opens at once, which also spares the browser laying out megabytes.
document.addEventListener("paste", ({ target, clipboardData }) => {
  if (clipboardData?.files.length) open([...clipboardData.files]);
  else if (target !== pasted) openText(clipboardData?.getData("text") ?? "");
});

document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});

document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));

document.addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  droppedFiles(event.dataTransfer).then(open, showFailure);
});

for (const link of document.querySelectorAll("a[data-sample]")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    try {
      const response = await fetch(link.getAttribute("href") ?? "");
      open([new File([await response.blob()], link.getAttribute("data-sample") ?? "")]);
    } catch (error) {
      showFailure(error);
    }
  });
}

for (const button of document.querySelectorAll("[data-copy]")) {
  // Browsers offer the clipboard only on localhost and over HTTPS.
  button.toggleAttribute("hidden", !isSecureContext);
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "");
    button.textContent = "Copied";
    setTimeout(() => button.replaceChildren("Copy"), 1500);
  });
}

// Going back brings the page as it was left, in the middle of an upload.
addEventListener("pageshow", (event) => event.persisted && cancel());

/** @param {string} text */
function openText(text) {
  if (text) open([new File([text], "pasted.mir")]);
}

/** @param {File[]} files */
async function open(files) {
  if (files.length === 0) return;
  cancel();
  current = new AbortController();
  const { signal } = current;
  const what = files.length === 1 ? files[0].name : `${files.length} files`;
  /** @param {number} fraction */
  const onProgress = (fraction) => {
    stage.textContent = `${fraction < 1 ? "Uploading" : "Reading"} ${what}`;
    if (fraction < 1) bar.value = fraction;
    else bar.removeAttribute("value");
  };
  onProgress(0);
  failure.hidden = true;
  progress.hidden = false;
  try {
    await check(files);
    const { id } = await upload(files, { onProgress, signal });
    location.assign(`/u/${id}`);
  } catch (error) {
    if (!signal.aborted) showFailure(error);
  }
}

/**
 * Refuses what the browser would report only as a broken connection.
 * @param {File[]} files
 */
async function check(files) {
  const limit = Number(picker.dataset.limitMib);
  if (files.reduce((sum, file) => sum + file.size, 0) > limit * 2 ** 20) {
    throw new Error(`An upload may be up to ${limit} MiB. Send fewer or smaller files.`);
  }
  for (const file of files) {
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(`${file.name} cannot be read.`);
      });
  }
}

function cancel() {
  current.abort();
  progress.hidden = true;
}

/** @param {unknown} error */
function showFailure(error) {
  progress.hidden = true;
  failure.textContent = error instanceof Error ? error.message : String(error);
  failure.hidden = false;
}
