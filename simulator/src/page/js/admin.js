// The admin API, and the loops that read it.
//
// The page polls. A stream would miss what the journal does not record, such as a new rule or a
// freed lock, and six tabs with a stream each would use up the browser's connections.

import { byId, control, setText } from "./dom.js";
import { remembered } from "./frame.js";

/** @import { Tone } from "./types.js" */

const SHORTEST_REST = 250;
export const LONGEST_REST = 2000;
/** A loop rests this many times as long as it worked, so that it never hogs the simulator. */
const REST_FACTOR = 3;
/** While a read takes longer than this, what the page shows is not live. */
const OVERDUE = 3000;
const PATIENCE = 30_000;
const TOAST_TIME = 8000;

let token = remembered("sessionStorage", "token");
/** The newest entry of the journal that any reply has told of. */
export let newestSeq = 0;

/** The simulator said no, or nothing. */
class Trouble extends Error {}

/** @returns {never} */
function noAnswer() {
  throw new Trouble("The simulator does not answer.");
}

/**
 * @param {string} method
 * @param {string} path Below `admin/`. Being relative, it stays inside a sandbox.
 * @param {unknown} [body]
 * @returns {Promise<unknown>}
 */
export async function admin(method, path, body) {
  const sent = token;
  const reply = await fetch(path, {
    method,
    body: JSON.stringify(body),
    headers: sent ? { Authorization: `Bearer ${sent}` } : {},
    cache: "no-store",
    signal: AbortSignal.timeout(PATIENCE),
  }).catch(noAnswer);
  if (reply.status === 401 && sent === token) askForToken();
  const json = reply.status === 204 ? null : await reply.json().catch(noAnswer);
  if (!reply.ok) throw new Trouble(json.error);
  newestSeq = Number(reply.headers.get("Pyrite-Seq") ?? newestSeq);
  return json;
}

function askForToken() {
  const dialog = control("token-dialog", HTMLDialogElement);
  if (dialog.open) return;
  setText(byId("token-error"), token ? "The simulator refused that token." : "");
  dialog.showModal();
}

byId("token-form").addEventListener("submit", () => {
  const field = control("token", HTMLInputElement);
  token = remembered("sessionStorage", "token", field.value.trim());
  field.value = "";
  refresh();
});

/**
 * @param {unknown} error
 * @returns {string}
 */
export function explain(error) {
  if (error instanceof Trouble) return error.message;
  reportError(error);
  return "This page has a fault; see the console.";
}

/** @type {Map<string, () => void>} */
const wakers = new Map();

/** @param {string} [loop] The one that is to read again at once; all, unless given. */
export function refresh(loop) {
  for (const [name, wake] of wakers) {
    if (name === (loop ?? name)) wake();
  }
}

document.addEventListener("visibilitychange", () => refresh());

/**
 * What keeps each loop's data from being live.
 * @type {Map<string, string | null>}
 */
const troubles = new Map();

/**
 * @param {string} loop
 * @param {string | null} trouble
 */
function showLink(loop, trouble) {
  troubles.set(loop, trouble);
  const shown = [...troubles.values()].find(Boolean);
  setText(byId("link"), shown ?? "live");
  byId("link").dataset.tone = shown ? "bad" : "good";
  document.body.classList.toggle("stale", Boolean(shown));
}

/**
 * Calls `read` for as long as the page is open and in sight.
 * @param {string} name
 * @param {(isUrgent: boolean) => Promise<void>} read
 */
export async function poll(name, read) {
  let isUrgent = true;
  let endRest = () => {};
  let tookBefore = 0;
  wakers.set(name, () => {
    isUrgent = true;
    endRest();
  });
  const warn = () => showLink(name, troubles.get(name) ?? "Waiting for the simulator…");
  for (;;) {
    const [began, wasUrgent] = [performance.now(), isUrgent];
    isUrgent = false;
    if (wasUrgent || !(document.hidden || control("token-dialog", HTMLDialogElement).open)) {
      const watchdog = setTimeout(warn, OVERDUE);
      showLink(name, await read(wasUrgent).then(() => null, explain));
      clearTimeout(watchdog);
    }
    // One slow read is a stall, and says nothing of what the next will cost.
    const took = performance.now() - began;
    const rest = Math.max(SHORTEST_REST, REST_FACTOR * Math.min(took, tookBefore));
    tookBefore = took;
    if (isUrgent) continue;
    await new Promise((resolve) => {
      endRest = () => resolve(null);
      setTimeout(endRest, Math.min(rest, LONGEST_REST));
    });
  }
}

let toastTimer = 0;

/**
 * @param {string} text
 * @param {Tone} [tone]
 */
export function toast(text, tone = "bad") {
  clearTimeout(toastTimer);
  setText(byId("toast"), text);
  byId("toast").dataset.tone = tone;
  toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_TIME);
}

/**
 * Does what a button stands for, and shows why if it cannot.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 * @returns {Promise<unknown>} The reply, if it could.
 */
export async function act(method, path, body) {
  toast("");
  const reply = await admin(method, path, body).catch((error) => toast(explain(error)));
  refresh();
  return reply;
}
