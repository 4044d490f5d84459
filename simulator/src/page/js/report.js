// The report of `pyrite run --html`.

import { Diagram } from "./diagram.js";
import { byId, control, el, embedded, fill } from "./dom.js";
import { chip, duration, reason, stopwatch, toneOf } from "./format.js";
import { fromAddress, startFrame, toAddress } from "./frame.js";
import { List } from "./list.js";
import { Timeline, trailOf } from "./timeline.js";

/** @import { Line, Moment, Report, Tone } from "./types.js" */

/** @type {Record<Report["outcome"], Tone>} */
const OUTCOMES = { passed: "good", failed: "bad", skipped: "rest" };
/** @type {Record<string, Tone>} */
const LANE_TONES = { fault: "held", event: "bad" };

const reports = embedded.reports.map((report, number) => ({ ...report, key: `${number + 1}` }));
const hostChoice = control("host", HTMLSelectElement);
const diagram = new Diagram();
const timeline = new Timeline(stopwatch, showPlace);
/** @type {Moment[]} */
let allMoments = [];

// The rows leave the timelines out, since a list compares its rows to see what to redraw.
/** @type {List<{key: string, name: string, outcome: Report["outcome"]}>} */
const scenarios = new List(byId("scenarios"), {
  rowHeight: 32,
  key: (row) => row.key,
  draw: ({ name, outcome }) => [
    el("span", { class: "name", title: name }, name),
    chip(outcome, OUTCOMES[outcome]),
  ],
  onSelect: (row, isStep) => {
    toAddress("scenario", row.key, isStep);
    showReport(row.key);
  },
});

/**
 * @param {Line} line
 * @param {number} index
 * @returns {Moment}
 */
function momentOfLine({ at_ms, lane, host, text, node_state }, index) {
  const tone = lane === "node" ? toneOf(node_state ?? "") : LANE_TONES[lane];
  const isRequest = lane === "call";
  return { key: `${index}`, at: at_ms, lane, who: host, text, tone, isRequest, state: node_state };
}

/**
 * @param {Report} report
 * @returns {HTMLElement[]}
 */
function verdictOf({ outcome, file, line, expected = "", seen = "", unchecked, ...rest }) {
  const lines = unchecked.map(([promise, why]) => reason(`${promise} not checked`, why, "rest"));
  if (outcome === "skipped") lines.unshift(reason("Skipped", rest.reason ?? "", "rest"));
  if (outcome !== "failed") return lines;
  const at = line ? `${file}:${line}` : `${file}, after its last step`;
  const failure = Object.entries({ At: at, Expected: expected, Seen: seen });
  return [...failure.map(([label, text]) => reason(label, text, "bad")), ...lines];
}

/**
 * A step that fails is quoted as what was expected; it is not the last if it is a `never` or a
 * trap. A promise breaks during the last step that began.
 * @param {Report} report
 * @returns {number} Its place in the timeline, or -1.
 */
function failingStep({ outcome, timeline: lines, expected }) {
  if (outcome !== "failed") return -1;
  const quoted = lines.findLastIndex(({ lane, text }) => lane === "step" && text === expected);
  return quoted >= 0 ? quoted : lines.findLastIndex(({ lane }) => lane === "step");
}

/**
 * The host that a failed step names, or that a broken promise begins with.
 * @param {Report} report
 * @param {Set<string>} hosts
 * @returns {string | undefined}
 */
function failingHost({ promise, expected = "", seen = "" }, hosts) {
  const names = promise
    ? seen.split(": ", 1)
    : [...expected.matchAll(/\b(?:host|node|server|name): "?([^\s"{},]+)/g)].map((it) => it[1]);
  return names.find((name) => name && hosts.has(name));
}

/** @param {string | null} key */
function showReport(key) {
  const report =
    reports.find((it) => it.key === key) ??
    reports.find((it) => it.outcome === "failed") ??
    reports[0];
  if (!report) return;
  scenarios.select(report.key);
  document.title = `${report.name} · pyrite`;
  allMoments = report.timeline.map(momentOfLine);
  const failed = allMoments[failingStep(report)];
  if (failed) Object.assign(failed, { hasFailed: true, tone: "bad" });
  const took = duration(allMoments.at(-1)?.at ?? 0);
  fill(byId("subject"), [
    el("h1", {}, report.name),
    chip(report.outcome, OUTCOMES[report.outcome]),
    el("span", { class: "dim" }, `seed ${report.seed} · ${took}`),
  ]);
  fill(byId("reasons"), verdictOf(report));
  const log = byId("log");
  byId("log-card").hidden = !report.log;
  log.textContent = report.log?.join("\n") ?? "";
  log.scrollTop = log.scrollHeight;
  const hosts = new Set(allMoments.flatMap(({ who }) => (who ? [who] : [])));
  fill(hostChoice, [
    hosts.size !== 1 && new Option("All hosts", ""),
    ...[...hosts].map((host) => new Option(host, host)),
  ]);
  hostChoice.value = failingHost(report, hosts) ?? hostChoice.value;
  showHost();
}

function showHost() {
  const host = hostChoice.value;
  const moments = allMoments.filter((it) => !host || !it.who || it.who === host || it.hasFailed);
  timeline.show(moments, host !== "");
  timeline.deselect();
  timeline.revealFailure();
}

function showPlace() {
  const { moments, index = moments.length } = timeline;
  if (hostChoice.value) return diagram.show({ trail: trailOf(moments, index) });
  const changes = moments.slice(0, index + 1).filter((moment) => moment.state);
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const state of new Map(changes.map(({ who, state = "" }) => [who, state])).values()) {
    counts.set(state, (counts.get(state) ?? 0) + 1);
  }
  diagram.show({ counts });
}

const tally = Object.keys(OUTCOMES).flatMap((outcome) => {
  const count = reports.filter((report) => report.outcome === outcome).length;
  return count > 0 ? [`${count} ${outcome}`] : [];
});
byId("tally").textContent = tally.join(", ");
byId("where").textContent = "scenario report";
hostChoice.addEventListener("change", showHost);
window.addEventListener("hashchange", () => showReport(fromAddress("scenario")));
startFrame({
  j: () => scenarios.move(1),
  k: () => scenarios.move(-1),
  Escape: () => timeline.deselect(),
});
scenarios.show(reports.map(({ key, name, outcome }) => ({ key, name, outcome })));
showReport(fromAddress("scenario"));
