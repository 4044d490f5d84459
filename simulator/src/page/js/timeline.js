// What happened, as a ribbon of states with a tick for each request, and as a list.

import { byId, el, paint, setText } from "./dom.js";
import { chip, duration, toneOf } from "./format.js";
import { List } from "./list.js";

/** @import { Moment } from "./types.js" */

const MOST_STAYS = 60;
const MOST_TICKS = 16;

/**
 * The time that a node spent in one state.
 * @typedef {object} Stay
 * @property {string} state
 * @property {number} index Of its first moment.
 * @property {number | null} length Unknown for the first of a node that we did not see come, and the last.
 * @property {string[]} ticks The tone of each request.
 */

/**
 * @param {Moment[]} moments
 * @returns {Stay[]}
 */
function staysOf(moments) {
  const origin = moments.find((moment) => moment.state)?.from;
  /** @type {Stay[]} */
  const stays = origin ? [{ state: origin, index: 0, length: null, ticks: [] }] : [];
  /** @type {number | null} */
  let since = null;
  moments.forEach(({ state, at, isRequest, tone }, index) => {
    const last = stays.at(-1);
    if (isRequest && last && last.ticks.length < MOST_TICKS) last.ticks.push(tone ?? "rest");
    if (!state) return;
    if (last && since !== null) last.length = at - since;
    since = at;
    stays.push({ state, index, length: null, ticks: [] });
  });
  return stays.slice(-MOST_STAYS);
}

/**
 * The states that the newest node of these moments has been in, up to and including one of them.
 * @param {Moment[]} moments
 * @param {number} [index] The last, unless given.
 * @returns {string[]}
 */
export function trailOf(moments, index = moments.length) {
  const origin = moments.find((moment) => moment.state)?.from;
  let trail = origin ? [origin] : [];
  for (const { state, from } of moments.slice(0, index + 1)) {
    if (state && trail.at(-1) === "gone") trail = [];
    // Below API 1.11 a node is not created in `enroll`, and the journal does not say so.
    if (from && trail.length === 1) trail = [from];
    if (state) trail.push(state);
  }
  return trail;
}

export class Timeline {
  #isOfOneNode = false;
  #list;
  #onMove;

  /**
   * @param {(at: number) => string} clock Writes a moment's time.
   * @param {() => void} onMove Called when the user selects a moment, or none.
   */
  constructor(clock, onMove) {
    this.#onMove = onMove;
    /** @type {List<Moment>} */
    const list = new List(byId("moments"), {
      rowHeight: 24,
      followsEnd: true,
      key: (moment) => moment.key,
      draw: ({ at, lane, who, text, tone, hasFailed }) => [
        el("time", {}, clock(at)),
        el("span", { class: "lane", "data-lane": lane }, lane),
        !this.#isOfOneNode && el("span", { class: "who" }, who),
        hasFailed && chip("failed", "bad"),
        el("span", { class: "what", "data-tone": tone }, text),
      ],
      onSelect: () => this.#moved(),
    });
    this.#list = list;
  }

  get moments() {
    return this.#list.items;
  }

  /** The place of the selected moment, if there is one. */
  get index() {
    const { index } = this.#list;
    return index < 0 ? undefined : index;
  }

  /**
   * @param {Moment[]} moments
   * @param {boolean} isOfOneNode
   */
  show(moments, isOfOneNode) {
    this.#isOfOneNode = isOfOneNode;
    this.#list.show(moments);
    this.#drawAround();
  }

  /** @returns {boolean} Whether a moment was selected. */
  deselect() {
    const wasSelected = this.index !== undefined;
    this.#list.select(null);
    this.#moved();
    return wasSelected;
  }

  /** Brings the step that failed into sight, with a little of what led to it. */
  revealFailure() {
    const index = this.moments.findIndex((moment) => moment.hasFailed);
    if (index >= 0) this.#list.scrollTo(index - 2);
  }

  #moved() {
    this.#drawAround();
    this.#onMove();
    // The selected entry's pane has taken its room from the list.
    this.#list.reveal();
  }

  #drawAround() {
    const { index, moments } = this;
    const selected = index === undefined ? undefined : moments[index];
    const detail = selected?.detail ? JSON.stringify(selected.detail, null, 2) : selected?.text;
    setText(byId("moment"), detail ?? "");
    byId("moment").hidden = !selected;

    const stays = this.#isOfOneNode ? staysOf(moments) : [];
    const current = stays.findLastIndex((stay) => stay.index <= (index ?? moments.length));
    const ribbon = byId("ribbon");
    const hasChanged = paint(ribbon, [stays, current], () =>
      stays.map((stay, number) => this.#drawStay(stay, number === current)),
    );
    const band = ribbon.children[current];
    if (hasChanged && band instanceof HTMLElement) {
      const lowest = band.offsetTop + band.offsetHeight - ribbon.clientHeight;
      ribbon.scrollTop = Math.min(Math.max(ribbon.scrollTop, lowest), band.offsetTop);
    }
  }

  /**
   * @param {Stay} stay
   * @param {boolean} isCurrent
   * @returns {HTMLElement}
   */
  #drawStay({ state, index, length, ticks }, isCurrent) {
    const took = length === null ? "" : duration(length);
    const stay = el(
      "div",
      { class: isCurrent ? "stay current" : "stay", title: `${state} ${took}`.trim() },
      el("div", { class: "band", "data-tone": toneOf(state) }, state),
      el("small", {}, took),
      el("div", { class: "ticks" }, ...ticks.map((tone) => el("i", { "data-tone": tone }))),
    );
    // Stays last from no time to hours, so a true scale would hide most of them.
    stay.style.flexGrow = String(1 + Math.log10(1 + (length ?? 1000) / 10));
    stay.addEventListener("mousedown", () => this.#list.choose(index));
    return stay;
  }
}
