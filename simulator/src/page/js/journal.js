// The journal of one node or of all, read a piece at a time and told as moments.

import { admin, newestSeq } from "./admin.js";
import { phrase, toneOf } from "./format.js";

/** @import { Entry, Moment, RequestEvent } from "./types.js" */

/** How far back the journal of all nodes goes, and that of one. */
const MOST_OF_ALL = 2000;
const MOST_OF_ONE = 20_000;

export class Journal {
  /** @type {Entry[]} */
  #entries = [];
  /** Whether there are entries that `moments` has yet to tell. */
  hasNews = false;

  /** @param {string | null} node */
  constructor(node) {
    this.node = node;
  }

  async catchUp() {
    const last = this.#entries.at(-1);
    const floor = this.node === null ? Math.max(0, newestSeq - MOST_OF_ALL) : 0;
    if (last && last.seq > floor) {
      // The last entry is read again. If it has changed, the world was reset or restored.
      const [again, ...news] = await this.#read(last.seq - 1);
      if (JSON.stringify(again) === JSON.stringify(last)) {
        const most = this.node === null ? MOST_OF_ALL : MOST_OF_ONE;
        this.#entries = this.#entries.concat(news).slice(-most);
        this.hasNews ||= news.length > 0;
        return;
      }
    }
    this.#entries = (await this.#read(floor)).slice(-MOST_OF_ONE);
    this.hasNews = true;
  }

  /**
   * @param {boolean} withReads
   * @returns {Moment[]}
   */
  moments(withReads) {
    this.hasNews = false;
    /** @param {Entry} it */
    const isRead = (it) => it.kind === "request" && ["GET", "HEAD"].includes(it.method);
    // A read that went wrong is what one is looking for.
    /** @param {Entry} it */
    const isFault = (it) => it.kind === "request" && (it.status ?? 500) >= 500;
    const shown = this.#entries.filter((entry) => withReads || !isRead(entry) || isFault(entry));
    return shown.map((entry) => ({
      key: `${entry.seq}`,
      at: Date.parse(entry.at),
      lane: entry.kind === "transition" ? "state" : entry.kind,
      who: entry.node ?? entry.uuid,
      detail: entry,
      ...tell(entry),
    }));
  }

  /**
   * @param {number} after
   * @returns {Promise<Entry[]>}
   */
  async #read(after) {
    const query = new URLSearchParams({ after: `${after}` });
    if (this.node !== null) query.set("node", this.node);
    return /** @type {{entries: Entry[]}} */ (await admin("GET", `journal?${query}`)).entries;
  }
}

/** @typedef {Pick<Moment, "text" | "tone" | "from" | "state" | "isRequest">} Telling */

/**
 * @param {Entry} entry
 * @returns {Telling}
 */
function tell(entry) {
  switch (entry.kind) {
    case "request":
      return tellRequest(entry);
    case "transition":
      return { text: entry.to, tone: toneOf(entry.to), from: entry.from, state: entry.to };
    case "step":
      return { text: entry.step };
    case "server": {
      const object = entry.booted_from ? `boots from ${entry.booted_from}` : entry.image;
      return { text: [entry.event.replaceAll("_", " "), object].filter(Boolean).join(": ") };
    }
    case "node":
      return { text: entry.event, state: entry.event === "created" ? "enroll" : "gone" };
    case "rule":
      return { text: `rule ${entry.rule}: ${phrase(entry.then)}`, tone: "held" };
    case "restart":
      return { text: `Ironic restarts (database: ${entry.database})`, tone: "held" };
    default:
      return { text: JSON.stringify(entry) };
  }
}

/**
 * @param {RequestEvent} request
 * @returns {Telling}
 */
function tellRequest({ method, path, query, target, status, applied }) {
  const isRefused = status === null || status >= 400;
  const answer = `${status ?? "dropped"}${isRefused && applied ? ", but applied" : ""}`;
  const shortPath = path.replace(/([0-9a-f]{8})(-[0-9a-f]{4}){4}[0-9a-f]{8}/g, "$1…");
  const what = `${method} ${shortPath}${target ? ` ${target}` : ""}`;
  const text = `${what} → ${answer}${query ? `  ?${query}` : ""}`;
  return { text, tone: isRefused ? "bad" : undefined, isRequest: true };
}
