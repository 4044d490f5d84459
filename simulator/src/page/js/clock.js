// The clock in the top bar, and whether the simulator answers.

import { act } from "./admin.js";
import { byId, control, paint, setText } from "./dom.js";

/** @import { Clock } from "./types.js" */

const modeChoice = control("mode", HTMLSelectElement);
const advancing = control("advancing", HTMLFieldSetElement);
let shownMode = "";

/** @param {Clock} clock */
export function showClock({ mode, now }) {
  const runsByItself = mode !== "manual" && mode !== "auto";
  const time = new Date(now).toISOString().replace("T", " ");
  setText(byId("now"), time.slice(0, runsByItself ? -5 : -1));
  advancing.disabled = runsByItself;
  advancing.title = runsByItself ? "Choose manual or auto to move the clock yourself" : "";
  // Setting it at each poll would fight a user who has the menu open.
  if (mode === shownMode) return;
  if (![...modeChoice.options].some(({ value }) => value === mode)) {
    modeChoice.add(new Option(mode));
  }
  modeChoice.value = mode;
  shownMode = mode;
}

/** @param {string | null} trouble */
export function showLink(trouble) {
  const link = byId("link");
  paint(link, trouble, () => [trouble ?? "live"]);
  link.dataset.tone = trouble ? "bad" : "good";
  document.body.classList.toggle("stale", trouble !== null);
}

/** @param {{by: string} | {until: string}} how */
function advance(how) {
  act("POST", "clock/advance", how);
}

byId("tools").append(byId("clock"));
modeChoice.addEventListener("change", () => {
  shownMode = "";
  act("PUT", "clock", { mode: modeChoice.value });
});
byId("clock").addEventListener("submit", (event) => {
  event.preventDefault();
  advance({ by: control("by", HTMLInputElement).value.trim() });
});
for (const until of ["next", "idle"]) {
  byId(until).addEventListener("click", () => advance({ until }));
}
