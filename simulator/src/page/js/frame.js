// What is around either document: the theme, the keys, double clicks and the address.

import { byId, control, el } from "./dom.js";

const TEXT_FIELD = "input:not([type=checkbox])";

/**
 * Storage that may be forbidden, as it is for a report in a CI system's sandboxed frame.
 * @param {"localStorage" | "sessionStorage"} store
 * @param {string} key
 * @param {string} [value] Stored first, if given.
 * @returns {string | null}
 */
export function remembered(store, key, value) {
  try {
    if (value !== undefined) window[store].setItem(`pyrite.${key}`, value);
    return window[store].getItem(`pyrite.${key}`);
  } catch {
    return value ?? null;
  }
}

function offerThemes() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  root.dataset.theme = remembered("localStorage", "theme") ?? "";
  byId("theme").addEventListener("click", () => {
    const usual = system.matches ? "dark" : "light";
    const wanted = (root.dataset.theme || usual) === "dark" ? "light" : "dark";
    // Choosing the system's theme means following the system again.
    root.dataset.theme = remembered("localStorage", "theme", wanted === usual ? "" : wanted) ?? "";
  });
}

/**
 * Each element with `data-key` is pressed, or else focused, by that key.
 * @param {Record<string, () => void>} others What further keys do.
 */
function offerKeys(others) {
  const actions = new Map(Object.entries(others));
  for (const element of document.querySelectorAll("[data-key]")) {
    if (!(element instanceof HTMLElement)) continue;
    const { key = "", hint = element.title } = element.dataset;
    const isButton = element instanceof HTMLButtonElement;
    actions.set(key, () => (isButton ? element.click() : element.focus()));
    element.setAttribute("aria-keyshortcuts", key);
    if (isButton) element.title = `${hint} (${key})`;
    byId("key-list").append(el("dt", {}, el("kbd", {}, key)), el("dd", {}, hint));
  }
  byId("show-keys").addEventListener("click", () => control("keys", HTMLDialogElement).showModal());

  document.addEventListener("keydown", (event) => {
    const isTaken = event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey;
    if (isTaken || document.querySelector("dialog[open]")) return;
    const field = document.activeElement;
    const isField = field instanceof HTMLElement && field.matches(`${TEXT_FIELD}, select`);
    if (isField && event.key === "Escape") {
      field.blur();
    } else if (actions.has(event.key) && !field?.matches(TEXT_FIELD)) {
      // A menu keeps the focus after a choice, and would take the key for another.
      event.preventDefault();
      actions.get(event.key)?.();
    }
  });
}

/**
 * The first click may change a button, or put something else under the pointer. The second was not
 * aimed at that. Only what has `data-repeats` is meant to be pressed in quick succession.
 */
function ignoreSecondClicks() {
  /** @param {MouseEvent} event */
  const ignore = (event) => {
    const { detail, target } = event;
    if (detail < 2 || !(target instanceof Element) || target.closest("[data-repeats]")) return;
    if (!target.closest("button, [role=button], .rows, .stay")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("mousedown", ignore, { capture: true });
  document.addEventListener("click", ignore, { capture: true });
}

/** @param {Record<string, () => void>} keys Those that no element has. */
export function startFrame(keys) {
  offerThemes();
  offerKeys(keys);
  ignoreSecondClicks();
}

/**
 * The part of the address that says what is selected, so that it can be reloaded and sent on.
 * @param {string} name
 * @returns {string | null}
 */
export function fromAddress(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name);
}

/**
 * Adds a selection to the browser's history, so that Back returns to the one before.
 * @param {string} name
 * @param {string | null} value
 * @param {boolean} isStep A run of steps through a list makes one entry.
 */
export function toAddress(name, value, isStep) {
  if (value === fromAddress(name)) return;
  const hash = value === null ? "" : new URLSearchParams({ [name]: value });
  const write = isStep && history.state?.isStep ? "replaceState" : "pushState";
  history[write]({ isStep }, "", `#${hash}`);
}
