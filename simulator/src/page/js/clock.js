// The clock in the top bar.

import { act, explain, toast } from "./admin.js";
import { byId, control, setText } from "./dom.js";
import { describeHolds, readHolds } from "./rules.js";

/** @import { Clock } from "./types.js" */

const modeChoice = control("mode", HTMLSelectElement);
const advancing = control("advancing", HTMLFieldSetElement);
let shownMode = "";
let shownNow = "";

/** @param {Clock} clock */
export function showClock({ mode, now }) {
  shownNow = now;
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

/** @param {{by: string} | {until: string}} how */
async function advance(how) {
  const before = shownNow;
  const clock = /** @type {Clock | undefined} */ (await act("POST", "clock/advance", how));
  if (!clock) return;
  showClock(clock);
  if ("until" in how && clock.now === before) await explainStandstill();
}

/** Paused work has no deadline, so Next and Idle would seem to be broken. */
async function explainStandstill() {
  try {
    const holds = describeHolds(await readHolds(), "held_by").map((it) => `Held by ${it}`);
    toast(["Nothing is due, so the clock has not moved.", ...holds].join("\n"), "held");
  } catch (error) {
    toast(explain(error));
  }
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
