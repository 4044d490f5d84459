// The page at /admin/ui: keeps the selection, and ties the views to the admin API.

import { act, admin, poll, refresh } from "./admin.js";
import { showClock } from "./clock.js";
import { Diagram } from "./diagram.js";
import { byId, control, el, paint } from "./dom.js";
import { chip, grouped, reason, stopwatch, toneOf } from "./format.js";
import { fromAddress, startFrame, toAddress } from "./frame.js";
import { Journal } from "./journal.js";
import { flagsOf, identOf, Nodes } from "./nodes.js";
import { describeHolds, RuleDialog, showRequests, showRules } from "./rules.js";
import { forgetServer, showServer } from "./server.js";
import { Timeline, trailOf } from "./timeline.js";

/** @import { Child } from "./dom.js" */
/** @import { Clock, HeldRequest, NodeRow, Rule, Server } from "./types.js" */

const DAY = 86_400_000;

/** Its `node` is the selected one, which need not exist. */
let journal = new Journal(null);
/** @type {Rule[]} */
let rules = [];
/** @type {HeldRequest[]} */
let requests = [];

const nodes = new Nodes(select);
const diagram = new Diagram((state) => nodes.toggleState(state));
const timeline = new Timeline((at) => stopwatch(at % DAY), showSubject);
const ruleDialog = new RuleDialog();
const readsChoice = control("reads", HTMLInputElement);

/**
 * @param {string | null} ident
 * @param {boolean} [isStep]
 */
function select(ident, isStep = false) {
  toAddress("node", ident, isStep);
  if (ident === journal.node) return;
  journal = new Journal(ident);
  nodes.list.select(ident);
  if (ident === null) showServer(undefined);
  else forgetServer();
  showMoments();
  timeline.deselect();
  refresh("details");
}

function showMoments() {
  timeline.show(journal.moments(readsChoice.checked), journal.node !== null);
}

function showSubject() {
  const ident = journal.node;
  const node = nodes.find(ident);
  document.title = ident === null ? "pyrite" : `${ident} · pyrite`;
  byId("all").hidden = ident === null;
  byId("release").hidden = ident === null;
  showReasons(ident, node);
  if (ident === null) {
    const tally = tallyOf(nodes.all ?? []);
    paint(byId("subject"), tally, () => [el("h1", {}, "All nodes"), dim(tally)]);
    diagram.show({ counts: nodes.counts });
    return;
  }
  const isAbsent = nodes.all !== null && !node;
  paint(byId("subject"), [ident, node, isAbsent], () =>
    node ? drawNode(node) : [el("h1", {}, ident), isAbsent && chip("no such node", "rest")],
  );
  const trail = trailOf(timeline.moments, timeline.index);
  // Before its first transition, the journal does not tell which state a node is in.
  const isUntold = trail.length === 0 || (trail.length === 1 && timeline.index === undefined);
  if (node && isUntold) trail[0] = node.provision_state;
  diagram.show({ trail, held: timeline.index === undefined && node?.held });
}

/**
 * What keeps the selected node back, or any node if none is selected.
 * @param {string | null} ident
 * @param {NodeRow | undefined} node
 */
function showReasons(ident, node) {
  const isOfAll = ident === null;
  /** @param {HeldRequest} it */
  const isAbout = (it) => node && (it.node ? it.node === node.name : it.path.includes(node.uuid));
  const holds = isOfAll
    ? { rules, nodes: nodes.all ?? [], requests }
    : { rules, nodes: node ? [node] : [], requests: requests.filter(isAbout) };
  const held = describeHolds(holds, "held_by", isOfAll);
  const delayed = describeHolds(holds, "delayed_by", isOfAll);
  byId("release").classList.toggle("primary", held.length + delayed.length > 0);
  paint(byId("reasons"), [held, delayed, node?.last_error], () => [
    held.length > 0 && reason("Held by", held.join("\n"), "held"),
    delayed.length > 0 && reason("Delayed by", delayed.join("\n"), "held"),
    node?.last_error && reason("Last error", node.last_error, "bad"),
  ]);
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function dim(text) {
  return el("span", { class: "dim" }, text);
}

/**
 * @param {NodeRow[]} all
 * @returns {string}
 */
function tallyOf(all) {
  const counts = {
    "in progress": all.filter((it) => ["work", "wait"].includes(toneOf(it.provision_state))),
    held: all.filter((node) => node.held),
    "with an error": all.filter((node) => node.last_error !== null),
  };
  return Object.entries(counts)
    .map(([what, { length }]) => `${grouped(length)} ${what}`)
    .join(" · ");
}

/**
 * @param {NodeRow} node
 * @returns {Child[]}
 */
function drawNode(node) {
  const { provision_state: state, target_provision_state: target, step, uuid } = node;
  return [
    el("h1", { title: uuid }, identOf(node)),
    chip(state, toneOf(state)),
    ...flagsOf(node).map((flag) =>
      chip(flag, ["held", "delayed"].includes(flag) ? "held" : "rest"),
    ),
    dim([target && `→ ${target}`, step, node.power_state].filter(Boolean).join(" · ")),
  ];
}

async function readDetails() {
  showClock(/** @type {Clock} */ (await admin("GET", "clock")));
  const asked = journal;
  const query = new URLSearchParams({ node: asked.node ?? "" });
  const [listed, held, behind] = await Promise.all([
    /** @type {Promise<{rules: Rule[]}>} */ (admin("GET", "rules")),
    /** @type {Promise<{requests: HeldRequest[]}>} */ (admin("GET", "requests")),
    /** @type {Promise<{servers: Server[]}> | null} */ (
      asked.node === null ? null : admin("GET", `servers?${query}`)
    ),
    asked.catchUp(),
  ]);
  rules = listed.rules;
  requests = held.requests;
  showRequests(requests);
  showRules(rules);
  if (asked !== journal) return;
  showServer(behind?.servers[0]);
  if (journal.hasNews) showMoments();
  showSubject();
}

for (const effect of /** @type {const} */ (["pause", "delay", "fail"])) {
  byId(effect).addEventListener("click", () => ruleDialog.open(effect, journal.node));
}
byId("release").addEventListener("click", () => {
  if (journal.node !== null) act("POST", `nodes/${encodeURIComponent(journal.node)}/resume`);
});
byId("all").addEventListener("click", () => {
  byId("nodes").focus();
  select(null);
});
readsChoice.addEventListener("change", () => {
  showMoments();
  showSubject();
});
window.addEventListener("hashchange", () => select(fromAddress("node")));

const sandbox = location.pathname.match(/\/sandboxes\/([^/]+)\/admin\/ui$/)?.[1];
byId("where").textContent = sandbox ? `${location.host} · sandbox ${sandbox}` : location.host;
byId("reads-choice").hidden = false;
byId("moments").dataset.empty = "Nothing has happened yet.";
startFrame({
  j: () => nodes.list.move(1),
  k: () => nodes.list.move(-1),
  Escape: () => timeline.deselect() || select(null),
});
select(fromAddress("node"));
showSubject();

// Two loops, so that a long list does not slow the view of one node.
poll("details", readDetails);
poll("nodes", (isUrgent) => nodes.read(isUrgent).then(showSubject));
