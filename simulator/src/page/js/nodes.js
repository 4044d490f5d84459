// The list of nodes, and its filters.

import { admin, LONGEST_REST, newestSeq } from "./admin.js";
import { byId, control, el, setText } from "./dom.js";
import { chip, grouped, toneOf } from "./format.js";
import { List } from "./list.js";

/** @import { NodeRow } from "./types.js" */

/** While the journal stands still, the list is read after this many times what it took to read. */
const IDLE_FACTOR = 20;

/**
 * @param {NodeRow} node
 * @returns {string}
 */
export function identOf(node) {
  return node.name ?? node.uuid;
}

/**
 * @param {NodeRow} node
 * @returns {string[]}
 */
export function flagsOf({ held, delayed_by, locked, maintenance }) {
  const flags = { held, delayed: delayed_by.length > 0, locked, maintenance };
  return Object.entries(flags).flatMap(([flag, is]) => (is ? [flag] : []));
}

export class Nodes {
  /**
   * Null until they have been read.
   * @type {NodeRow[] | null}
   */
  all = null;
  /** @type {Map<string, number>} */
  counts = new Map();
  /** @type {string | null} */
  #onlyState = null;
  #filter = control("filter", HTMLInputElement);
  #lastRead = { seq: -1, staleAt: 0 };

  /** @param {(ident: string, isStep: boolean) => void} onSelect */
  constructor(onSelect) {
    /** @type {List<NodeRow>} */
    this.list = new List(byId("nodes"), {
      rowHeight: 32,
      key: identOf,
      draw: (node) => [
        el("i", { class: "power", title: node.power_state ?? "power unknown" }),
        el("span", { class: "name", title: identOf(node) }, identOf(node)),
        node.last_error !== null && el("b", { class: "error", title: node.last_error }, "!"),
        (node.held || node.delayed_by.length > 0) && chip(node.held ? "held" : "delayed", "held"),
        chip(node.provision_state, toneOf(node.provision_state)),
      ],
      onSelect: (node, isStep) => onSelect(identOf(node), isStep),
    });
    this.#filter.addEventListener("input", () => this.#refilter());
    this.#filter.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      byId("nodes").focus();
      this.list.choose(0);
    });
    byId("only-state").addEventListener("click", () => {
      this.toggleState(this.#onlyState);
      this.#filter.focus();
    });
  }

  /** @param {boolean} isUrgent */
  async read(isUrgent) {
    const [began, seq] = [performance.now(), newestSeq];
    if (!isUrgent && seq === this.#lastRead.seq && began < this.#lastRead.staleAt) return;
    const { nodes } = /** @type {{nodes: NodeRow[]}} */ (await admin("GET", "nodes"));
    const rest = Math.min(IDLE_FACTOR * (performance.now() - began), LONGEST_REST);
    this.#lastRead = { seq, staleAt: began + rest };
    const isFirst = this.all === null;
    this.all = nodes;
    this.counts = new Map();
    for (const { provision_state: state } of nodes) {
      this.counts.set(state, (this.counts.get(state) ?? 0) + 1);
    }
    this.#draw();
    if (isFirst) this.list.reveal();
  }

  /**
   * @param {string | null} ident
   * @returns {NodeRow | undefined}
   */
  find(ident) {
    if (ident === null) return undefined;
    return this.all?.find(({ name, uuid }) => name === ident || uuid === ident);
  }

  /** @param {string | null} state */
  toggleState(state) {
    this.#onlyState = state === this.#onlyState ? null : state;
    byId("only-state").hidden = this.#onlyState === null;
    setText(byId("only-state"), `${this.#onlyState} ×`);
    this.#refilter();
  }

  #refilter() {
    this.#draw();
    this.list.scrollTo(0);
  }

  #draw() {
    /** @type {NodeRow[]} */
    const all = this.all ?? [];
    const words = this.#filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const shown = all.filter((node) => {
      if (this.#onlyState !== null && node.provision_state !== this.#onlyState) return false;
      if (words.length === 0) return true;
      const { provision_state, step, last_error } = node;
      const facts = [identOf(node), provision_state, step, last_error, ...flagsOf(node)];
      const text = facts.join(" ").toLowerCase();
      // Short words would turn up by chance in UUIDs.
      return words.every((it) => text.includes(it) || (it.length >= 8 && node.uuid.startsWith(it)));
    });
    const part = shown.length === all.length ? "" : `${grouped(shown.length)} of `;
    setText(byId("node-count"), part + grouped(all.length));
    byId("nodes").dataset.empty =
      all.length > 0 ? "No node matches." : "None yet. Enrol one, or use pyrite sim --nodes 3.";
    this.list.show(shown);
  }
}
