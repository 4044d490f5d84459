// The admin API, and the loops that read it.
//
// The page polls. A stream would miss what the journal does not record, such as a new rule or a
// freed lock, and six tabs with a stream each would use up the browser's connections.

import { byId, control, setText } from "./dom.js";
import { remembered } from "./frame.js";

const SHORTEST_REST = 250;
/** A loop rests this many times as long as it worked, so that it never hogs the simulator. */
const REST_FACTOR = 3;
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
 * Calls `read` for as long as the page is open and in sight.
 * @param {string} name
 * @param {(isUrgent: boolean) => Promise<void>} read
 * @param {(trouble: string | null) => void} [report] Told how each call went.
 */
export async function poll(name, read, report = () => {}) {
  let isUrgent = true;
  let endRest = () => {};
  wakers.set(name, () => {
    isUrgent = true;
    endRest();
  });
  for (;;) {
    const [began, wasUrgent] = [performance.now(), isUrgent];
    isUrgent = false;
    if (wasUrgent || !(document.hidden || control("token-dialog", HTMLDialogElement).open)) {
      await read(wasUrgent).then(
        () => report(null),
        (error) => report(explain(error)),
      );
    }
    const rest = Math.max(SHORTEST_REST, REST_FACTOR * (performance.now() - began));
    if (isUrgent) continue;
    await new Promise((resolve) => {
      endRest = () => resolve(null);
      setTimeout(endRest, Math.min(rest, PATIENCE));
    });
  }
}

let toastTimer = 0;

/**
 * Does what a button stands for, and shows why if it cannot.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export async function act(method, path, body) {
  clearTimeout(toastTimer);
  setText(byId("toast"), "");
  try {
    await admin(method, path, body);
  } catch (error) {
    setText(byId("toast"), explain(error));
    toastTimer = setTimeout(() => setText(byId("toast"), ""), TOAST_TIME);
  }
  refresh();
}
