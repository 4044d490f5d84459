name: running-server-keeps-its-node
description: An unanswered request costs a running server its node only if it could do harm, and not before a fencing or the end of work.
steps:
  - apply: {kind: HostUpdatePolicy, metadata: {name: w}, spec: {firmwareSettings: onReboot}}
  - trap: {request: active, then: lose-reply}
  - host: {name: w, image: true}
  - settle: {}
  - trap: {request: adopt, then: unavailable}
  - restart: {database: lose}
  - settle: {}
  - expect: {host: w, state: provisioned}
  - expect: {kind: Event, has: {reason: NodeReplaced}, at_most: 0}

  # Servicing that is still wanted is asked for again.
  - mark: {}
  - trap: {request: service, then: unavailable}
  - patch: {kind: HostFirmwareSettings, name: w, spec: {settings: {LogicalProc: Disabled}}}
  - annotate: {host: w, with: {reboot.metal3.io: ""}}
  - wait: {node: w, state: service wait}
  - expect: &kept {method: POST, path: /v1/nodes, at_most: 0}
  - settle: {}

  - mark: {}
  - trap: {request: patch-node, then: unavailable}
  - patch: {host: w, metadata: {annotations: {reboot.metal3.io/fence: ""}}, spec: {automatedCleaningMode: disabled}}
  - wait: {server: w, power: "off"}
  - expect: *kept
  - wait: {method: POST, path: /v1/nodes}
  - annotate: {host: w, with: {reboot.metal3.io/fence: null}}
  - settle: {}

  # Another client services the server while a power-off is unanswered.
  - trap: {request: power, then: lose-reply}
  - annotate: {host: w, with: {reboot.metal3.io/fence: ""}}
  - settle: {}
  - rule: {name: hold, when: {node: w, state: service wait}, then: {pause: true}}
  - request:
      method: PUT
      path: /v1/nodes/default~w/states/provision
      body: {target: service, service_steps: [{interface: bios, step: apply_configuration, args: {settings: [{name: ProcTurboMode, value: Disabled}]}}]}
  - wait: {rule: hold}
  - annotate: {host: w, with: {reboot.metal3.io/fence: null}}
  - advance: 1m
  - expect: {kind: Event, has: {reason: NodeReplaced, message: "*PowerOff*"}, at_most: 0}
  - unrule: hold
  - wait: {kind: Event, has: {reason: NodeReplaced, message: "*PowerOff*"}}
