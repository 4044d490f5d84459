// The rules in force, and the dialog that adds one.

import { act, admin, explain, refresh } from "./admin.js";
import { byId, control, el, embedded, fill, paint, setText } from "./dom.js";
import { grouped, phrase } from "./format.js";

/** @import { Fields, Rule } from "./types.js" */
/** @typedef {"pause" | "delay" | "fail"} Effect */

const MOST_RULES = 200;

/**
 * @param {Rule} rule
 * @returns {string}
 */
export function describeRule({ id, name, when, then }) {
  return `rule ${id}${name ? ` (${name})` : ""}: ${phrase(then)} when ${phrase(when, ": ")}`;
}

/** @param {Rule[]} rules */
export function showRules(rules) {
  const shown = rules.slice(-MOST_RULES);
  const part = shown.length < rules.length ? `newest ${shown.length} of ` : "";
  setText(byId("rule-count"), part + grouped(rules.length));
  // Hits change in place, so that a busy rule's button can still be pressed.
  const lasting = shown.map((rule) => ({ ...rule, hits: 0 }));
  paint(byId("rules"), lasting, () => shown.map(drawRule));
  byId("rules")
    .querySelectorAll(".hits")
    .forEach((element, index) => {
      const { hits = 0, times } = shown[index] ?? {};
      const unit = (times ?? hits) === 1 ? "hit" : "hits";
      setText(element, `${grouped(hits)}${times ? `/${grouped(times)}` : ""} ${unit}`);
    });
}

/**
 * @param {Rule} rule
 * @returns {HTMLElement}
 */
function drawRule({ id, name, when, then, probability }) {
  const title = `Remove rule ${id}`;
  const remove = el("button", { type: "button", title, "aria-label": title }, "×");
  remove.addEventListener("click", () => {
    byId("rules-title").focus();
    act("DELETE", `rules/${id}`);
  });
  const chance = probability === undefined ? "" : `, probability ${probability}`;
  return el(
    "li",
    {},
    el("span", { class: "dim" }, `${id}`),
    el("b", {}, phrase(then), name && el("span", { class: "dim" }, ` ${name}`)),
    el("span", { class: "hits" }),
    remove,
    el("small", {}, (phrase(when, ": ") || "any request") + chance),
  );
}

/**
 * A choice in the dialog's menu.
 * @typedef {object} Occasion
 * @property {string} label
 * @property {Fields} when
 * @property {{key: string, label: string, usual: string}} [asks] A key that the user fills in.
 */

/** @type {Occasion[]} */
const OCCASIONS = [
  { label: "whatever it does now or next", when: {} },
  { label: "in a step…", when: {}, asks: { key: "step", label: "Step", usual: "write_image" } },
  { label: "on a request…", when: {}, asks: { key: "path", label: "Path", usual: "/v1/nodes*" } },
  ...["on", "off"].map((power) => ({ label: `powering ${power}`, when: { power } })),
  ...embedded.machine.states
    .filter((state) => state.transient)
    .map(({ name }) => ({ label: `in ${name}`, when: { state: name } })),
];

/** What each effect needs to know, by its key in `then`. */
const VALUES = {
  pause: null,
  delay: { label: "By", usual: "30s" },
  fail: { label: "Error", usual: "injected failure" },
  status: { label: "Status", usual: "503" },
};

export class RuleDialog {
  /** @type {Effect} */
  #effect = "pause";
  #dialog = control("rule-dialog", HTMLDialogElement);
  #node = control("rule-node", HTMLInputElement);
  #when = control("rule-when", HTMLSelectElement);
  #once = control("rule-once", HTMLInputElement);

  constructor() {
    const options = OCCASIONS.map(({ label }) => new Option(label));
    fill(this.#when, options);
    this.#when.addEventListener("change", () => this.#adapt());
    byId("rule-cancel").addEventListener("click", () => this.#dialog.close());
    byId("rule-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
  }

  /**
   * @param {Effect} effect
   * @param {string | null} node
   */
  open(effect, node) {
    this.#effect = effect;
    control("rule-form", HTMLFormElement).reset();
    this.#node.value = node ?? "*";
    this.#once.checked = node !== null;
    setText(byId("rule-title"), byId(effect).textContent ?? "");
    setText(byId("rule-error"), "");
    this.#adapt();
    this.#dialog.showModal();
    const first = effect === "pause" ? this.#node : control("rule-value", HTMLInputElement);
    first.focus();
    first.select();
  }

  get #choice() {
    const { when = {}, asks } = OCCASIONS[this.#when.selectedIndex] ?? {};
    /** @type {keyof typeof VALUES} */
    const key = this.#effect === "fail" && asks?.key === "path" ? "status" : this.#effect;
    return { when, asks, key };
  }

  /** Shows the fields that the choice needs. */
  #adapt() {
    const { asks, key } = this.#choice;
    for (const [name, field] of Object.entries({ match: asks, value: VALUES[key] })) {
      const [input, label] = [control(`rule-${name}`, HTMLInputElement), byId(`rule-${name}-name`)];
      byId(`rule-${name}-field`).hidden = !field;
      input.disabled = !field;
      if (field && (label.textContent !== field.label || !input.value)) input.value = field.usual;
      setText(label, field?.label ?? "");
    }
  }

  async #submit() {
    const { when, asks, key } = this.#choice;
    const match = control("rule-match", HTMLInputElement).value.trim();
    const text = control("rule-value", HTMLInputElement).value.trim();
    const node = this.#node.value.trim();
    // `*` would leave out the requests that are about no one node, such as lists.
    const whose = node === "*" && asks?.key === "path" ? {} : { node };
    const value = { pause: true, delay: text, fail: text, status: Number(text) || text }[key];
    const then = { [key]: value };
    const times = this.#once.checked ? 1 : undefined;
    const rule = { when: { ...whose, ...when, ...(asks && { [asks.key]: match }) }, then, times };
    try {
      await admin("POST", "rules", rule);
      this.#dialog.close();
      refresh();
    } catch (error) {
      setText(byId("rule-error"), explain(error));
    }
  }
}
