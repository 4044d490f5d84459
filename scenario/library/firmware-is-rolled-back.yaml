name: firmware-is-rolled-back
description: Each firmware image is flashed once, an earlier one can be flashed again, and taking one off the list flashes nothing.
steps:
  - host: {name: w, server: {firmware: {bios: 1.0.0, bmc: "1.00", "nic:1": "7", cpld: "3"}}}
  - settle: {}
  - expect: {kind: HostFirmwareComponents, name: w, has: {metadata: {ownerReferences: [{name: w}]}, status: {components: [{component: "nic:1", currentVersion: "7", updatedAt: null}]}}}
  - never: {kind: HostFirmwareComponents, name: w, has: {status: {components: [{component: cpld}]}}}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [&nic {component: "nic:1", url: http://images.test/8.bin}, &two {component: bios, url: http://images.test/2.0.0.bin}]}}
  - settle: {}
  - expect:
      kind: HostFirmwareComponents
      name: w
      has:
        status:
          lastUpdated: "?*"
          updates: [*nic, *two]
          components: [{component: "nic:1", initialVersion: "7", currentVersion: "8", lastVersionFlashed: "8", updatedAt: "?*"}]

  - rule: {name: bad, when: {node: w, step: firmware.update}, then: {fail: bad signature}, times: 1}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [*nic, {component: bios, url: http://images.test/bad.bin}]}}
  - wait: {host: w, status: {errorType: preparation error}}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {updates: [*nic]}}, pyrite_only: true}
  - expect: {kind: HostFirmwareComponents, has: {status: {updates: [{component: bios}]}}, at_most: 0, pyrite_only: true}
  # A correction does not wait for the next retry.
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [*nic, &three {component: bios, url: http://images.test/3.0.0.bin}]}}
  - advance: 20s
  - expect: {server: w, has: {firmware: {bios: 3.0.0, "nic:1": "8"}}, pyrite_only: true}
  - wait: {host: w, state: available, status: {operationalStatus: OK}}
  - never: {host: w, status: {operationalStatus: error}}

  - trap: {request: clean, then: delay}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [*nic, *two]}}
  - wait: {trapped: true}
  - expect: {host: w, status: {conditions: [{type: ChangeRequested, status: "True"}]}, pyrite_only: true}
  - expect: {kind: HostFirmwareComponents, has: {status: {updates: [*three]}}, at_most: 0, pyrite_only: true}
  - wait: {server: w, has: {firmware: {bios: 2.0.0}}}
  # An edit in mid-cleaning gets a cleaning of its own, for the image that is not yet on record.
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [*nic, *three, *two]}}
  - settle: {}
  - expect: {server: w, has: {firmware: {bios: 3.0.0}}, pyrite_only: true}
  - expect: {node: w, target: clean, count: 5, at_most: 5, pyrite_only: true}

  - mark: {}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: []}}
  - wait: {kind: HostFirmwareComponents, name: w, has: {status: {updates: [], conditions: [{type: ChangeDetected, status: "False"}]}}, pyrite_only: true}
  - patch: {kind: HostFirmwareComponents, name: w, spec: {updates: [*nic, {component: bmc, url: not a URL}]}}
  - settle: {}
  - expect: {kind: HostFirmwareComponents, name: w, has: {status: {conditions: [{type: Valid, status: "False", message: "*updates[1].url*"}]}}, pyrite_only: true}
  - expect: {node: w, target: clean, at_most: 0, pyrite_only: true}
