// The server behind the selected node.

import { act } from "./admin.js";
import { byId, control, el, paint, setText } from "./dom.js";
import { chip, grouped } from "./format.js";

/** @import { Server } from "./types.js" */

/** A longer text could make more pieces than a call takes arguments. */
const LONGEST_BREAKABLE = 1000;

/** @type {Server | undefined} */
let shownServer;

/** Until the next server is known, the buttons must not reach the last. The card keeps its room. */
export function forgetServer() {
  shownServer = undefined;
  control("server-actions", HTMLFieldSetElement).disabled = true;
  setText(byId("server-id"), "");
  paint(byId("server"), null, () => []);
}

/** @param {Server | undefined} server */
export function showServer(server) {
  shownServer = server;
  byId("server-card").hidden = !server;
  if (!server) return;
  control("server-actions", HTMLFieldSetElement).disabled = false;
  setText(byId("server-id"), server.id);
  setText(byId("plug"), server.power === "on" ? "Pull the plug" : "Switch on");
  setText(byId("bmc"), server.bmc.reachable ? "Break the BMC" : "Mend the BMC");
  paint(byId("server"), server, () => [drawCounters(server), drawFacts(server)]);
}

/**
 * @param {Server} server
 * @returns {HTMLElement}
 */
function drawCounters({ counters: { wipes, deploys, power_ons, power_offs } }) {
  const counters = Object.entries({
    wipes,
    deploys,
    "power-ons": power_ons,
    "power-offs": power_offs,
  });
  const tiles = counters.map(([name, count]) => el("p", {}, el("b", {}, grouped(count)), name));
  return el("div", { class: "counters" }, ...tiles);
}

/**
 * @param {Server} server
 * @returns {HTMLElement}
 */
function drawFacts(server) {
  const { power, booted_from, bmc, vendor, cpus, cpu_arch, memory_mb } = server;
  const runs = booted_from ? `on, from ${booted_from}` : power;
  const facts = {
    Power: [chip(runs, power === "on" ? "good" : "rest")],
    Image: [server.image ?? "none"],
    ISO: server.iso ? [server.iso] : [],
    BMC: [...(bmc.reachable ? [] : [chip("unreachable", "bad")]), bmc.address ?? "none"],
    Model: [vendor, `${cpus} × ${cpu_arch}, ${Number((memory_mb / 1024).toFixed(1))} GiB`],
    Disks: server.disks.map(({ name, size_gb }) => `${name}, ${grouped(size_gb)} GB`),
    NICs: server.nics.map(({ mac, ipv4 }) => (ipv4 ? `${mac}, ${ipv4}` : mac)),
    Firmware: Object.entries(server.firmware).map(([part, version]) => `${part} ${version}`),
  };
  const rows = Object.entries(facts).flatMap(([name, lines]) =>
    lines.length === 0
      ? []
      : [
          el("dt", {}, name),
          el("dd", {}, ...lines.map((line) => el("div", {}, ...breakable(line)))),
        ],
  );
  return el("dl", { class: "facts" }, ...rows);
}

/**
 * Lets a URL wrap after a slash rather than inside a word.
 * @param {string | HTMLElement} line
 * @returns {(string | HTMLElement)[]}
 */
function breakable(line) {
  if (typeof line !== "string" || line.length > LONGEST_BREAKABLE) return [line];
  return line.split(/(?<=\/)/).flatMap((part) => [part, el("wbr", {})]);
}

/**
 * @param {string} button
 * @param {(server: Server) => unknown} change
 */
function offerChange(button, change) {
  byId(button).addEventListener("click", () => {
    if (!shownServer) return;
    act("PATCH", `servers/${encodeURIComponent(shownServer.id)}`, change(shownServer));
  });
}

offerChange("plug", ({ power }) => ({ power: power === "on" ? "off" : "on" }));
offerChange("bmc", ({ bmc }) => ({ bmc: { reachable: !bmc.reachable } }));
