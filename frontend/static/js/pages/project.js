/** A project's page works without scripts. With them, a choice takes effect at once. */

import { byId } from "../draw/dom.js";

const choices = /** @type {HTMLFormElement} */ (byId("choices"));
for (const select of choices.querySelectorAll("select")) {
  select.addEventListener("change", () => choices.requestSubmit());
}

// On a narrow screen the latest commits are the ones to see.
document.querySelector(".histories")?.scrollTo({ left: Number.MAX_SAFE_INTEGER });
