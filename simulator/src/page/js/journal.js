// The journal of one node or of all, read a piece at a time and told as moments.

import { admin, newestSeq } from "./admin.js";
import { phrase, requestLine, toneOf } from "./format.js";

/** @import { Entry, Moment, RequestEvent } from "./types.js" */

/** How far back the journal of all nodes goes, and that of one. */
const MOST_OF_ALL = 2000;
const MOST_OF_ONE = 20_000;

/** @type {Partial<Record<Entry["kind"], string>>} */
const LANES = { transition: "state", maintenance: "node" };
/** @type {Record<string, Telling>} */
const BMC_EVENTS = {
  bmc_broken: { text: "BMC broken", tone: "bad" },
  bmc_mended: { text: "BMC mended", tone: "good" },
};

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
      lane: LANES[entry.kind] ?? entry.kind,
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
      const text = [entry.event.replaceAll("_", " "), object].filter(Boolean).join(": ");
      return BMC_EVENTS[entry.event] ?? { text };
    }
    case "maintenance": {
      const why = entry.reason ? `: ${entry.reason}` : "";
      return { text: `maintenance ${entry.on ? "begins" : "ends"}${why}`, tone: "held" };
    }
    case "node":
      return { text: entry.event, state: entry.event === "created" ? "enroll" : "gone" };
    case "rule":
      return { text: `rule ${entry.rule}: ${phrase(entry.then)}`, tone: "held" };
    case "restart": {
      const who = entry.conductor ? `conductor ${entry.conductor}` : "Ironic";
      const database = entry.conductor ? "" : ` (database: ${entry.database})`;
      return { text: `${who} ${entry.for_good ? "is lost" : "restarts"}${database}`, tone: "held" };
    }
    default:
      return { text: JSON.stringify(entry) };
  }
}

/**
 * @param {RequestEvent} request
 * @returns {Telling}
 */
function tellRequest(request) {
  const { query, status, applied } = request;
  const isRefused = status === null || status >= 400;
  const answer = `${status ?? "dropped"}${isRefused && applied ? ", but applied" : ""}`;
  const text = `${requestLine(request)} → ${answer}${query ? `  ?${query}` : ""}`;
  return { text, tone: isRefused ? "bad" : undefined, isRequest: true };
}
