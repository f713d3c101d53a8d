/** Requests to the REST API. A failure throws an Error whose message is meant for the user. */

const UNREACHABLE = "The service did not answer. Is it still running?";

/** @typedef {{id: string, url: string}} Created */

/**
 * Gets JSON or, with a `body`, posts JSON and gets the reply.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function request(path, body) {
  const post = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, post).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response.json();
  throw refusal(response.status, await response.json().catch(() => null));
}

/**
 * Stores files as one upload. This takes XMLHttpRequest, since fetch reports no progress.
 * @param {File[]} files
 * @param {{onProgress?: (fraction: number) => void, signal?: AbortSignal}} [options]
 * @returns {Promise<Created>}
 */
export function upload(files, { onProgress, signal } = {}) {
  const form = new FormData();
  for (const file of files) form.append("file", file);
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const sending = new XMLHttpRequest();
    sending.open("POST", "/api/v1/uploads");
    sending.responseType = "json";
    sending.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    sending.onload = () =>
      sending.status === 201
        ? resolve(sending.response)
        : reject(refusal(sending.status, sending.response));
    sending.onerror = () => reject(new Error(UNREACHABLE));
    sending.onabort = () => reject(signal?.reason);
    signal?.addEventListener("abort", () => sending.abort());
    sending.send(form);
  });
}

/**
 * @param {number} status
 * @param {{detail?: string} | null} problem A proxy's refusal has none.
 */
function refusal(status, problem) {
  return new Error(problem?.detail ?? `The service answered with status ${status}.`);
}
