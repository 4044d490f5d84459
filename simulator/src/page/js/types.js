// The shapes of data, for the type checker. This file is in neither document.

/** @typedef {"rest" | "work" | "wait" | "good" | "bad" | "held"} Tone */

/**
 * @typedef {object} State
 * @property {string} name
 * @property {number} column
 * @property {number} row
 * @property {Tone} tone
 * @property {boolean} transient Whether a node leaves it unasked.
 */

/**
 * What the document carries.
 * @typedef {object} Embedded
 * @property {{states: State[], transitions: {from: string, on: string, to: string}[]}} machine
 * @property {Report[]} reports
 */

/**
 * A line of a timeline, whether it comes from a journal or from a report.
 * @typedef {object} Moment
 * @property {string} key
 * @property {number} at Milliseconds.
 * @property {string} lane
 * @property {string | null} who
 * @property {string} text
 * @property {Tone} [tone]
 * @property {boolean} [isRequest]
 * @property {boolean} [hasFailed] Whether it is the step at which a scenario failed.
 * @property {string} [from] The state that the node leaves.
 * @property {string} [state] The state that it enters, or `gone`.
 * @property {unknown} [detail]
 */

/**
 * What the diagram marks.
 * @typedef {object} Place
 * @property {string[]} [trail] One node's states, the last being where it is.
 * @property {boolean} [held]
 * @property {Map<string, number>} [counts] How many nodes are in each state.
 */

/**
 * @typedef {object} Report
 * @property {string} name
 * @property {string} seed
 * @property {"passed" | "failed" | "skipped"} outcome
 * @property {string} [reason]
 * @property {string} [file]
 * @property {number | null} [line]
 * @property {string | null} [promise] The one that was broken, if no step failed.
 * @property {string} [expected]
 * @property {string} [seen]
 * @property {[string, string][]} unchecked
 * @property {Line[]} timeline
 * @property {string[]} [log] The end of what a program under test has printed.
 */

/**
 * @typedef {object} Line
 * @property {number} at_ms
 * @property {string} lane
 * @property {string | null} host
 * @property {string} text
 * @property {string} [node_state]
 */

/**
 * @typedef {object} NodeRow
 * @property {string} uuid
 * @property {string | null} name
 * @property {string} provision_state
 * @property {string | null} target_provision_state
 * @property {string | null} power_state
 * @property {string | null} step
 * @property {boolean} locked
 * @property {boolean} held
 * @property {number[]} held_by
 * @property {number[]} delayed_by
 * @property {boolean} maintenance
 * @property {string | null} last_error
 */

/** @typedef {Record<string, string | number | boolean>} Fields */

/**
 * @typedef {object} Rule
 * @property {number} id
 * @property {string} [name]
 * @property {Fields} when
 * @property {Fields} then
 * @property {number} [times]
 * @property {number} [probability]
 * @property {number} hits
 */

/**
 * @typedef {object} HeldRequest
 * @property {number} id
 * @property {string} method
 * @property {string} path
 * @property {string | null} target
 * @property {string | null} node
 * @property {number[]} held_by
 * @property {number[]} delayed_by
 */

/**
 * The rules, and what they may be keeping back.
 * @typedef {{rules: Rule[], nodes: NodeRow[], requests: HeldRequest[]}} Holds
 */

/** @typedef {{mode: string, now: string, next: string | null}} Clock */

/**
 * @typedef {object} RequestEvent
 * @property {"request"} kind
 * @property {string} method
 * @property {string} path
 * @property {string} [query]
 * @property {string} [target]
 * @property {number | null} status
 * @property {boolean} applied
 */

/**
 * @typedef {{seq: number, at: string, node: string | null, uuid: string | null} & (
 *   | RequestEvent
 *   | {kind: "transition", from: string, to: string}
 *   | {kind: "step", step: string}
 *   | {kind: "server", event: string, image?: string | null, booted_from?: string}
 *   | {kind: "node", event: string}
 *   | {kind: "rule", rule: number, then: Fields}
 *   | {kind: "maintenance", on: boolean, reason?: string | null}
 *   | {kind: "restart", database: string, conductor?: string, for_good?: boolean}
 * )} Entry
 */

/**
 * @typedef {object} Server
 * @property {string} id
 * @property {"on" | "off"} power
 * @property {string | null} booted_from
 * @property {string | null} image
 * @property {string | null} iso
 * @property {{address: string | null, reachable: boolean}} bmc
 * @property {{wipes: number, deploys: number, power_ons: number, power_offs: number}} counters
 * @property {string} vendor
 * @property {string} cpu_arch
 * @property {number} cpus
 * @property {number} memory_mb
 * @property {{name: string, size_gb: number}[]} disks
 * @property {{mac: string, ipv4?: string}[]} nics
 * @property {Record<string, string>} firmware
 */

export {};
