// The state machine, with one node's way through it or the number of nodes in each state.
//
// All its arrows at once would be unreadable. Those between neighbours always show; the others
// when the node has taken them, or when they leave the state that it is in or that is pointed at.

import { byId, el, embedded, paint, setText, svg } from "./dom.js";
import { grouped } from "./format.js";

/** @import { Place, State } from "./types.js" */

const BOX = { width: 112, height: 26 };
const CELL = { width: 138, height: 49 };

/**
 * @param {State} state
 * @returns {[number, number]}
 */
function centre(state) {
  return [(state.column + 0.5) * CELL.width, (state.row + 0.5) * CELL.height + 4];
}

/**
 * The path of an arrow. Opposite arrows keep to opposite sides.
 * @param {State} from
 * @param {State} to
 * @returns {string}
 */
function arrow(from, to) {
  const [[x1, y1], [x2, y2]] = [centre(from), centre(to)];
  const [across, down] = [to.column - from.column, to.row - from.row];
  const [dx, dy] = [Math.sign(across), Math.sign(down)];
  const [w, h] = [BOX.width / 2, BOX.height / 2];
  if (down === 0 && Math.abs(across) === 1) return `M${x1 + dx * w} ${y1 - dx * 4}H${x2 - dx * w}`;
  if (across === 0 && Math.abs(down) === 1) return `M${x1 - dy * 7} ${y1 + dy * h}V${y2 - dy * h}`;
  if (across === 0) {
    const [side, bulge] = [x1 + dy * w, x1 + dy * (w + 9 + 3 * Math.abs(down))];
    return `M${side} ${y1 + dy * 8}C${bulge} ${y1 + dy * 20} ${bulge} ${y2 - dy * 22} ${side} ${y2 - dy * 6}`;
  }
  const [start, end] = [x1 + dx * w * 0.62, x2 - dx * w * 0.5];
  if (down === 0) {
    const [edge, bulge] = [y1 - dx * h, y1 - dx * (h + 19)];
    return `M${start} ${edge}C${start + dx * 24} ${bulge} ${end - dx * 24} ${bulge} ${end} ${edge}`;
  }
  if (Math.abs(down) === 1) {
    const [top, bottom, middle] = [y1 + dy * h, y2 - dy * h, (y1 + y2) / 2];
    return `M${start} ${top}C${start + dx * 12} ${middle} ${end - dx * 12} ${middle} ${end} ${bottom}`;
  }
  const [left, right, bend] = [x1 + dx * w, x2 - dx * w, dx * 24 * Math.abs(across)];
  return `M${left} ${y1}C${left + bend} ${y1} ${right - bend} ${y2 - dy * 14} ${right} ${y2 - dy * 9}`;
}

/**
 * @param {string} kind
 * @returns {SVGElement}
 */
function arrowhead(kind) {
  const size = { markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse" };
  const attributes = { id: `head-${kind}`, refX: 6.5, refY: 3.5, orient: "auto", ...size };
  return svg("marker", attributes, svg("path", { d: "M0 0L7 3.5L0 7z" }));
}

export class Diagram {
  /** @type {Map<string, {state: State, box: SVGElement, count: SVGElement}>} */
  #boxes = new Map();
  /** @type {Map<string, {from: string, path: SVGElement}>} */
  #arrows = new Map();
  /** @type {Place} */
  #place = {};
  /** @type {string | null} */
  #pointedAt = null;

  /** @param {(state: string) => void} [onPick] */
  constructor(onPick) {
    const { states, transitions } = embedded.machine;
    for (const state of states) this.#addBox(state, onPick);
    for (const { from, to } of transitions) {
      const [start, end] = [this.#boxes.get(from)?.state, this.#boxes.get(to)?.state];
      if (!start || !end) continue;
      const distance = Math.abs(start.column - end.column) + Math.abs(start.row - end.row);
      const attributes = { class: distance === 1 ? "arrow near" : "arrow", d: arrow(start, end) };
      const path = svg("path", { ...attributes, "data-from": from, "data-to": to });
      this.#arrows.set(`${from}>${to}`, { from, path });
    }
    const width = (Math.max(...states.map((state) => state.column)) + 1) * CELL.width;
    const height = (Math.max(...states.map((state) => state.row)) + 1) * CELL.height;
    byId("diagram").append(
      svg(
        "svg",
        { viewBox: `0 0 ${width} ${height}`, role: "group" },
        svg("defs", {}, ...["near", "exit", "taken"].map(arrowhead)),
        ...[...this.#arrows.values()].map(({ path }) => path),
        ...[...this.#boxes.values()].map(({ box }) => box),
      ),
    );
  }

  /** @param {Place} place */
  show(place) {
    this.#place = place;
    const { trail = [], counts, held = false } = place;
    const [current, visited] = [trail.at(-1), new Set(trail)];
    const taken = new Set(trail.slice(1).map((to, index) => `${trail[index]}>${to}`));
    const source = this.#pointedAt ?? current;
    for (const [name, { box, count }] of this.#boxes) {
      const nodes = counts?.get(name) ?? 0;
      box.classList.toggle("visited", visited.has(name) || nodes > 0);
      box.classList.toggle("held", held && name === current);
      box.ariaCurrent = name === current ? "step" : null;
      setText(count, nodes > 0 ? grouped(nodes) : "");
    }
    for (const [key, { from, path }] of this.#arrows) {
      path.classList.toggle("taken", taken.has(key));
      path.classList.toggle("exit", from === source);
    }
    const exits = embedded.machine.transitions.filter(({ from }) => from === source);
    paint(byId("exits"), source, () =>
      exits.length === 0
        ? ["Point at a state to see the ways out of it."]
        : [
            el("span", {}, `From ${source}:`),
            ...exits.map(({ on, to }) => el("span", {}, el("b", {}, on), ` → ${to}`)),
          ],
    );
  }

  /**
   * @param {State} state
   * @param {(state: string) => void} [onPick]
   */
  #addBox(state, onPick) {
    const [x, y] = centre(state);
    const count = svg("text", { class: "count", x: BOX.width / 2, y: -BOX.height / 2 - 7 });
    const attributes = {
      class: "state",
      transform: `translate(${x} ${y})`,
      role: onPick ? "button" : "img",
      // The diagram is one stop for Tab, and the arrow keys move inside it.
      tabindex: this.#boxes.size === 0 ? 0 : -1,
      "aria-label": state.name,
      "data-tone": state.tone,
    };
    const outline = svg("rect", { x: -BOX.width / 2, y: -BOX.height / 2, ...BOX });
    const box = svg("g", attributes, outline, svg("text", {}, state.name), count);
    /** @param {string | null} name */
    const pointAt = (name) => () => {
      this.#pointedAt = name;
      this.show(this.#place);
    };
    for (const type of ["pointerenter", "focus"]) box.addEventListener(type, pointAt(state.name));
    for (const type of ["pointerleave", "blur"]) box.addEventListener(type, pointAt(null));
    box.addEventListener("click", () => onPick?.(state.name));
    box.addEventListener("keydown", (event) => {
      if (event.key === "Enter" || event.key === " ") onPick?.(state.name);
      else if (!this.#moveFocus(state, event.key)) return;
      event.preventDefault();
    });
    this.#boxes.set(state.name, { state, box, count });
  }

  /**
   * @param {State} from
   * @param {string} key
   * @returns {boolean} Whether the key was an arrow.
   */
  #moveFocus(from, key) {
    /** @type {Record<string, [number, number]>} */
    const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const way = ways[key];
    if (!way) return false;
    const ahead = [...this.#boxes.values()].flatMap(({ state, box }) => {
      const [across, down] = [state.column - from.column, state.row - from.row];
      const [forward, aside] = [across * way[0] + down * way[1], across * way[1] + down * way[0]];
      return forward > 0 ? [{ box, distance: forward + 10 * Math.abs(aside) }] : [];
    });
    const [nearest] = ahead.sort((a, b) => a.distance - b.distance);
    if (nearest) {
      for (const { box } of this.#boxes.values()) box.tabIndex = box === nearest.box ? 0 : -1;
      nearest.box.focus();
    }
    return true;
  }
}
