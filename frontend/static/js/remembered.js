/** The uploads that this browser made, with their delete secrets, which the service cannot repeat. */

const PREFIX = "upload:";

/** @typedef {{id: string, secret: string, name: string, time: number}} Remembered */

/**
 * @param {{id: string, delete_secret: string}} upload
 * @param {string} name
 */
export function remember({ id, delete_secret: secret }, name) {
  try {
    localStorage.setItem(PREFIX + id, JSON.stringify({ id, secret, name, time: Date.now() }));
  } catch {
    // Storage is full or turned off, which must not cost the user the upload's link.
  }
}

/** @param {string} id */
export function forget(id) {
  localStorage.removeItem(PREFIX + id);
}

/** @returns {Remembered[]} the newest first */
export function remembered() {
  const entries = Object.entries(localStorage).filter(([key]) => key.startsWith(PREFIX));
  return entries.map(([, value]) => JSON.parse(value)).sort((a, b) => b.time - a.time);
}
