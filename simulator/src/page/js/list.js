// A list box of any length. Only the rows in sight exist as elements.

import { el, paint } from "./dom.js";

/** @import { Child } from "./dom.js" */

const SPARE_ROWS = 6;

/**
 * @template Item
 * @typedef {object} ListOptions
 * @property {number} rowHeight In pixels.
 * @property {(item: Item) => string} key
 * @property {(item: Item) => Child[]} draw
 * @property {(item: Item, isStep: boolean) => void} onSelect Called for the user's choices only.
 * @property {boolean} [followsEnd] Stay at the end as items are added, until scrolled away.
 */

/** @template Item */
export class List {
  /** @type {Item[]} */
  items = [];
  /** @type {string | null} */
  #selected = null;
  #isAtEnd = true;
  #lastTop = 0;
  #rows = el("div", { class: "rows", role: "presentation" });
  #box;
  #options;

  /**
   * @param {HTMLElement} box
   * @param {ListOptions<Item>} options
   */
  constructor(box, options) {
    this.#box = box;
    this.#options = options;
    box.role = "listbox";
    box.tabIndex = 0;
    box.style.setProperty("--row", `${options.rowHeight}px`);
    box.append(this.#rows);
    box.addEventListener("scroll", () => {
      // The end also slips out of sight when the box shrinks, which is not the user's doing.
      if (box.scrollTop + box.clientHeight >= box.scrollHeight - 2) this.#isAtEnd = true;
      else if (box.scrollTop < this.#lastTop) this.#isAtEnd = false;
      this.#lastTop = box.scrollTop;
      this.#draw();
    });
    box.addEventListener("keydown", (event) => this.#onKey(event));
    // A click would be lost if its row were redrawn between press and release.
    this.#rows.addEventListener("mousedown", (event) => {
      const offset = event.clientY - this.#rows.getBoundingClientRect().top;
      event.preventDefault();
      box.focus();
      this.choose(Math.floor(offset / options.rowHeight));
    });
    new ResizeObserver(() => this.show(this.items)).observe(box);
  }

  /** The place of the selected item, or -1. */
  get index() {
    const { key } = this.#options;
    return this.#selected === null ? -1 : this.items.findIndex((it) => key(it) === this.#selected);
  }

  /** @param {Item[]} items */
  show(items) {
    this.items = items;
    this.#box.classList.toggle("empty", items.length === 0);
    this.#rows.style.height = `${items.length * this.#options.rowHeight}px`;
    if (this.#options.followsEnd && this.#isAtEnd && this.#selected === null) {
      this.#box.scrollTop = this.#box.scrollHeight;
      this.#lastTop = this.#box.scrollTop;
    }
    this.#draw();
  }

  /**
   * Selects an item, which need not be in the list, and brings it into sight.
   * @param {string | null} key
   */
  select(key) {
    this.#selected = key;
    this.#isAtEnd = key === null;
    this.reveal();
  }

  /** Scrolls no further than it takes to see the selected item. */
  reveal() {
    const [box, { rowHeight }, index] = [this.#box, this.#options, this.index];
    if (index >= 0) {
      const lowest = (index + 1) * rowHeight - box.clientHeight;
      box.scrollTop = Math.min(Math.max(box.scrollTop, lowest), index * rowHeight);
    }
    this.show(this.items);
  }

  /**
   * Scrolls an item as near to the top as the list's length allows.
   * @param {number} index
   */
  scrollTo(index) {
    this.#isAtEnd = false;
    this.#box.scrollTop = index * this.#options.rowHeight;
    this.#draw();
  }

  /**
   * Selects as the user would. A place beyond the list means its nearest end.
   * @param {number} index
   * @param {boolean} [isStep] Whether the user moved there from the item before.
   */
  choose(index, isStep = false) {
    const item = this.items[Math.max(0, Math.min(index, this.items.length - 1))];
    if (item === undefined) return;
    this.select(this.#options.key(item));
    this.#options.onSelect(item, isStep);
  }

  /** @param {number} rows */
  move(rows) {
    const start = this.#options.followsEnd ? this.items.length - 1 : 0;
    this.choose(this.index < 0 ? start : this.index + rows, true);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const page = Math.floor(this.#box.clientHeight / this.#options.rowHeight);
    /** @type {Record<string, number>} */
    const moves = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page };
    const rows = moves[event.key];
    if (rows !== undefined) this.move(rows);
    else if (event.key === "Home") this.choose(0);
    else if (event.key === "End") this.choose(this.items.length);
    else return;
    event.preventDefault();
  }

  #draw() {
    const [box, { rowHeight, key, draw }] = [this.#box, this.#options];
    const first = Math.max(0, Math.floor(box.scrollTop / rowHeight) - SPARE_ROWS);
    const count = Math.ceil(box.clientHeight / rowHeight) + 2 * SPARE_ROWS;
    const inSight = this.items.slice(first, first + count);
    paint(this.#rows, [first, inSight, this.#selected, this.items.length], () =>
      inSight.map((item, offset) => {
        const index = first + offset;
        const attributes = {
          id: `${box.id}-${index}`,
          role: "option",
          "aria-selected": String(key(item) === this.#selected),
          "aria-posinset": index + 1,
          "aria-setsize": this.items.length,
        };
        const row = el("div", attributes, ...draw(item));
        row.style.top = `${index * rowHeight}px`;
        return row;
      }),
    );
    const active = this.#rows.querySelector("[aria-selected=true]");
    if (active) box.setAttribute("aria-activedescendant", active.id);
    else box.removeAttribute("aria-activedescendant");
  }
}
