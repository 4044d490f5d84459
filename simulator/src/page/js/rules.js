// The rules in force, what they keep back, and the dialog that adds one.

import { act, admin, explain, refresh, toast } from "./admin.js";
import { byId, control, el, embedded, fill, paint, setText } from "./dom.js";
import { grouped, phrase, requestLine } from "./format.js";
import { identOf } from "./nodes.js";

/** @import { Fields, HeldRequest, Holds, Rule } from "./types.js" */
/** @typedef {"pause" | "delay" | "fail"} Effect */

const MOST_RULES = 200;
const MOST_REQUESTS = 200;
/** How many rules a summary names, and how many things for each. */
const MOST_NAMED = 3;

/**
 * The rule that the user has just added, until it has been brought into sight.
 * @type {number | null}
 */
let addedRule = null;

/**
 * @param {Rule} rule
 * @returns {string}
 */
function describeRule({ id, name, when, then }) {
  const occasion = phrase(when, ": ") || "any request";
  return `rule ${id}${name ? ` (${name})` : ""}: ${phrase(then)} when ${occasion}`;
}

/** @returns {Promise<Holds>} */
export async function readHolds() {
  const lists = await Promise.all(["rules", "nodes", "requests"].map((it) => admin("GET", it)));
  return Object.assign({}, ...lists);
}

/**
 * A line for each rule that keeps something back, with what that is.
 * @param {Holds} holds
 * @param {"held_by" | "delayed_by"} how
 * @param {boolean} [namesNodes]
 * @returns {string[]}
 */
export function describeHolds({ rules, nodes, requests }, how, namesNodes = true) {
  /** @type {Map<number, string[]>} */
  const kept = new Map();
  for (const thing of [...nodes, ...requests]) {
    for (const id of thing[how]) {
      const names = kept.get(id) ?? [];
      if ("method" in thing) names.push(requestLine(thing));
      else if (namesNodes) names.push(identOf(thing));
      kept.set(id, names);
    }
  }
  const lines = rules.flatMap((rule) => {
    const names = kept.get(rule.id);
    if (!names) return [];
    return describeRule(rule) + (names.length > 0 ? ` — ${firstFew(names).join(", ")}` : "");
  });
  return firstFew(lines);
}

/**
 * @param {string[]} texts
 * @returns {string[]}
 */
function firstFew(texts) {
  const more = texts.length - MOST_NAMED;
  return more > 0 ? [...texts.slice(0, MOST_NAMED), `${grouped(more)} more`] : texts;
}

/** @param {HeldRequest[]} requests */
export function showRequests(requests) {
  const shown = requests.slice(0, MOST_REQUESTS);
  const part = shown.length < requests.length ? `first ${shown.length} of ` : "";
  byId("requests-section").hidden = requests.length === 0;
  setText(byId("request-count"), part + grouped(requests.length));
  paint(byId("requests"), shown, () => shown.map(drawRequest));
}

/**
 * @param {HeldRequest} request
 * @returns {HTMLElement}
 */
function drawRequest(request) {
  const { id, node, held_by, delayed_by } = request;
  const line = requestLine(request);
  const release = el("button", { type: "button", "aria-label": `Release ${line}` }, "Release");
  release.addEventListener("click", () => {
    byId("rules-title").focus();
    act("POST", `requests/${id}/release`);
  });
  const facts = [
    node,
    ...held_by.map((rule) => `held by rule ${rule}`),
    ...delayed_by.map((rule) => `delayed by rule ${rule}`),
  ];
  return el(
    "li",
    {},
    el("b", {}, line),
    release,
    el("small", {}, facts.filter(Boolean).join(", ")),
  );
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
  const added = byId("rules").children[shown.findIndex(({ id }) => id === addedRule)];
  if (!added) return;
  added.scrollIntoView({ block: "nearest" });
  addedRule = null;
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
 * @property {"step" | "path"} [asks] A key that the user fills in.
 */

/** @type {Occasion[]} */
const OCCASIONS = [
  { label: "whatever it does now or next", when: {} },
  { label: "in a step…", when: {}, asks: "step" },
  { label: "on a request…", when: {}, asks: "path" },
  ...["on", "off"].map((power) => ({ label: `powering ${power}`, when: { power } })),
  ...embedded.machine.states
    .filter((state) => state.transient)
    .map(({ name }) => ({ label: `in ${name}`, when: { state: name } })),
];

/** Each field of the dialog is named after its key in a rule. */
export class RuleDialog {
  /** @type {Effect} */
  #effect = "pause";
  /**
   * The rule that is on its way since the dialog was opened.
   * @type {object | null}
   */
  #sending = null;
  #dialog = control("rule-dialog", HTMLDialogElement);
  #form = control("rule-form", HTMLFormElement);
  #when = control("rule-when", HTMLSelectElement);
  #once = control("rule-once", HTMLInputElement);

  constructor() {
    const options = OCCASIONS.map(({ label }) => new Option(label));
    fill(this.#when, options);
    this.#when.addEventListener("change", () => this.#adapt());
    byId("rule-cancel").addEventListener("click", () => this.#dialog.close());
    this.#form.addEventListener("input", () => setText(byId("rule-error"), ""));
    this.#form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#sending) this.#submit();
    });
  }

  /**
   * @param {Effect} effect
   * @param {string | null} node
   */
  open(effect, node) {
    this.#effect = effect;
    this.#sending = null;
    this.#form.reset();
    this.#once.checked = node !== null;
    control("rule-node", HTMLInputElement).value = node ?? "*";
    setText(byId("rule-title"), byId(effect).textContent ?? "");
    setText(byId("rule-error"), "");
    this.#adapt();
    this.#dialog.showModal();
    this.#goTo(effect === "pause" ? "node" : effect);
    this.#offerSteps();
  }

  /** They are read each time, since the settings can add to them. */
  async #offerSteps() {
    try {
      const { steps } = /** @type {{steps: string[]}} */ (await admin("GET", "steps"));
      paint(byId("steps"), steps, () => steps.map((step) => new Option(step)));
    } catch (error) {
      setText(byId("rule-error"), explain(error));
    }
  }

  /**
   * @param {string} key
   * @returns {HTMLInputElement | undefined}
   */
  #field(key) {
    const field = this.#form.elements.namedItem(key);
    return field instanceof HTMLInputElement ? field : undefined;
  }

  /** @param {string} key */
  #goTo(key) {
    this.#field(key)?.focus();
    this.#field(key)?.select();
  }

  get #choice() {
    const { when = {}, asks } = OCCASIONS[this.#when.selectedIndex] ?? {};
    /** @type {Effect | "status"} */
    const key = this.#effect === "fail" && asks === "path" ? "status" : this.#effect;
    return { when, asks, key };
  }

  /** Shows the fields that the choice needs. The others keep their text. */
  #adapt() {
    const { asks, key } = this.#choice;
    for (const label of this.#form.querySelectorAll("label")) {
      const field = label.control;
      if (!(field instanceof HTMLInputElement && field.name)) continue;
      field.disabled = !["node", asks, key].includes(field.name);
      label.hidden = field.disabled;
    }
  }

  async #submit() {
    const { when, asks, key } = this.#choice;
    /** @param {string} name */
    const text = (name) => this.#field(name)?.value.trim() ?? "";
    // `*` would leave out the requests that are about no one node, such as lists.
    const whose = text("node") === "*" && asks === "path" ? {} : { node: text("node") };
    const value = { pause: true, delay: text(key), fail: text(key), status: Number(text(key)) };
    const then = { [key]: value[key] };
    const times = this.#once.checked ? 1 : undefined;
    const rule = { when: { ...whose, ...when, ...(asks && { [asks]: text(asks) }) }, then, times };
    this.#sending = rule;
    try {
      addedRule = /** @type {Rule} */ (await admin("POST", "rules", rule)).id;
      if (this.#sending === rule) this.#dialog.close();
      refresh();
    } catch (error) {
      if (this.#sending !== rule || !this.#dialog.open) return toast(explain(error));
      this.#sending = null;
      this.#refuse(explain(error));
    }
  }

  /**
   * The simulator speaks of the JSON that it was sent, which the user has never seen.
   * @param {string} refusal
   */
  #refuse(refusal) {
    const [, key = "", why = ""] = refusal.match(/^(?:when|then)\.(\w+): (.*)/s) ?? [];
    const field = this.#field(key);
    if (!field) return setText(byId("rule-error"), refusal);
    const plain =
      key === "step"
        ? `no step is called "${field.value.trim()}"; choose one from the list`
        : why.replace(/ at line \d+ column \d+$/, "");
    setText(byId("rule-error"), `${field.labels?.[0]?.textContent?.trim()}: ${plain}`);
    this.#goTo(key);
  }
}
