// Small values as people read them.

import { el, embedded } from "./dom.js";

/** @import { Fields, Tone } from "./types.js" */

const TONES = new Map(embedded.machine.states.map((state) => [state.name, state.tone]));

/**
 * @param {string} state
 * @returns {Tone}
 */
export function toneOf(state) {
  return TONES.get(state) ?? "rest";
}

/**
 * @param {string} text
 * @param {Tone} tone
 * @returns {HTMLElement}
 */
export function chip(text, tone) {
  return el("span", { class: "chip", "data-tone": tone }, text);
}

/**
 * A line under the title that says why things are as they are.
 * @param {string} label
 * @param {string} text
 * @param {Tone} tone
 * @returns {HTMLElement}
 */
export function reason(label, text, tone) {
  return el("p", { class: "reason", "data-tone": tone }, el("b", {}, label), el("span", {}, text));
}

/**
 * Hours, minutes, seconds and thousandths.
 * @param {number} milliseconds
 * @returns {string}
 */
export function stopwatch(milliseconds) {
  const hours = String(Math.floor(milliseconds / 3_600_000)).padStart(2, "0");
  return hours + new Date(milliseconds).toISOString().slice(-11, -1);
}

/**
 * @param {number} milliseconds
 * @returns {string}
 */
export function duration(milliseconds) {
  /** @type {[number, string][]} */
  const units = [
    [86_400_000, "d"],
    [3_600_000, "h"],
    [60_000, "m"],
    [1000, "s"],
  ];
  const [size, unit] = units.find(([size]) => milliseconds >= size) ?? [1, "ms"];
  return `${Number((milliseconds / size).toFixed(1))}${unit}`;
}

/**
 * @param {number} count
 * @returns {string}
 */
export function grouped(count) {
  return count.toLocaleString("en");
}

/**
 * @param {{method: string, path: string, target?: string | null}} request
 * @returns {string}
 */
export function requestLine({ method, path, target }) {
  const shortPath = path.replace(/([0-9a-f]{8})(-[0-9a-f]{4}){4}[0-9a-f]{8}/g, "$1…");
  return `${method} ${shortPath}${target ? ` ${target}` : ""}`;
}

/**
 * The `when` or `then` of a rule.
 * @param {Fields} fields
 * @param {string} [link] What stands between a key and its value.
 * @returns {string}
 */
export function phrase(fields, link = " ") {
  const words = Object.entries(fields).map(([key, it]) => (it === true ? key : key + link + it));
  return words.join(", ");
}
