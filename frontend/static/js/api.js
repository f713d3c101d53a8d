/** Requests to the REST API. A failure throws an Error whose message is meant for the user. */

import { watchProgress } from "./progress.js";
import { remember } from "./remembered.js";

const UNREACHABLE = "The service did not answer. Is it still running?";

/** @typedef {{id: string, url: string}} Created */

/**
 * Gets JSON or, with a `body`, posts JSON and gets the reply.
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export function request(path, body) {
  const headers = { "content-type": "application/json" };
  return send(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : {});
}

/**
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} options
 * @returns {Promise<any>}
 */
export async function send(path, options) {
  const response = await exchange(path, options);
  return response.status === 204 ? null : response.json();
}

/** @param {string} path */
export async function requestText(path) {
  return (await exchange(path, {})).text();
}

/**
 * @param {string} path
 * @param {RequestInit & {headers?: Record<string, string>}} options
 */
async function exchange(path, options) {
  const { key, done } = watchProgress();
  const headers = { ...options.headers, "progress-key": key };
  const response = await fetch(path, { ...options, headers })
    .catch(() => {
      throw new Error(UNREACHABLE);
    })
    .finally(done);
  if (response.ok) return response;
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
    const { key, done } = watchProgress();
    sending.setRequestHeader("progress-key", key);
    sending.onloadend = done;
    sending.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    sending.onload = () => {
      if (sending.status !== 201) return reject(refusal(sending.status, sending.response));
      remember(sending.response, files.length === 1 ? files[0].name : `${files.length} files`);
      resolve(sending.response);
    };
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
  const message = problem?.detail ?? `The service answered with status ${status}.`;
  return new Error(message, { cause: status });
}
