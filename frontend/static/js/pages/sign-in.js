/** The sign-in page, which also stands in for any page that needs a token. */

import { request, send } from "../api.js";
import { byId } from "../draw/dom.js";

/** @param {Promise<unknown>} change */
function finish(change) {
  change.then(
    () => location.replace(location.pathname === "/sign-in" ? "/" : location.href.split("#")[0]),
    (error) => Object.assign(byId("failure"), { textContent: error.message, hidden: false }),
  );
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const { value } = /** @type {HTMLInputElement} */ (byId("token"));
  finish(request("/api/v1/session", { token: value }));
});

document.getElementById("sign-out")?.addEventListener("click", () => {
  finish(send("/api/v1/session", { method: "DELETE" }));
});
