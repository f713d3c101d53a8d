/** The files of what was dropped on a page, with those in folders named by their paths. */

/**
 * Call this while the event is being handled: afterwards the browser has emptied its list.
 * @param {DataTransfer} transfer
 * @returns {Promise<File[]>}
 */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const lists = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : [item.getAsFile() ?? []].flat();
  });
  return (await Promise.all(lists)).flat();
}

/**
 * The files of a folder that was chosen in a file picker.
 * @param {FileList} files
 */
export function pickedFiles(files) {
  const shown = [...files].filter((file) => !file.webkitRelativePath.includes("/."));
  return shown.map((file) => new File([file], file.webkitRelativePath)).sort(byName);
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files.sort(byName);
    const shown = batch.filter((child) => !child.name.startsWith("."));
    files.push(...(await Promise.all(shown.map(filesUnder))).flat());
  }
}

/** @type {(left: File, right: File) => number} */
function byName(left, right) {
  return left.name < right.name ? -1 : 1;
}
