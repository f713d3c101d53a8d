/** Shows how far the service is with a request that takes a while. */

import { element } from "./draw/dom.js";

const INTERVAL_MS = 1000;

/** @typedef {{doing: string, ahead: number | null, seconds: number}} Progress */

/** Gives the key to send with the request, and what to call when it has ended. */
export function watchProgress() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const key = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const toast = element("p", { className: "toast", role: "status" });
  let isDone = false;

  const ask = async () => {
    /** @type {Progress | null} */
    const progress = await fetch(`/api/v1/work/${key}`)
      .then((response) => (response.ok ? response.json() : null))
      .catch(() => null);
    if (isDone) return;
    if (progress) {
      toast.textContent = describe(progress);
      if (!toast.isConnected) document.body.append(toast);
    }
    timer = setTimeout(ask, INTERVAL_MS);
  };
  let timer = setTimeout(ask, INTERVAL_MS);

  const done = () => {
    isDone = true;
    clearTimeout(timer);
    toast.remove();
  };
  return { key, done };
}

/** @param {Progress} progress */
function describe({ doing, ahead, seconds }) {
  if (ahead === null) return `${doing}: ${seconds} s so far. Leaving the page stops it.`;
  return `Waiting behind ${ahead} other ${ahead === 1 ? "job" : "jobs"}: ${seconds} s so far.`;
}
