name: software-raid
description: Software RAID is built by the agent, never under a running image, and goes when the field does.
steps:
  - host: {name: worker-0, image: true, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - expect: {node: worker-0, has: {raid_interface: agent}, verbs: [manage, inspect, clean, provide, active]}
  - expect: {server: worker-0, has: {raid: [{raid_level: "1", controller: software}]}}

  - patch: {host: worker-0, spec: {raid: null}}
  - settle: {}
  - expect: {server: worker-0, image: true, has: {raid: [{raid_level: "1"}]}}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {server: worker-0, has: {raid: []}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}

  # What ran on the server may have changed the volumes, so they are built anew.
  - patch: {host: worker-0, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, state: provisioned}
  - mark: {}
  - patch: {host: worker-0, spec: {image: null}}
  - settle: {}
  - expect: {node: worker-0, target: clean, count: 1, at_most: 1}
  - expect: {kind: Event, has: {reason: "*Error"}, at_most: 0}

  # An operator that finds a failure cannot know how far it got.
  - rule: {name: hold, when: {node: worker-0, step: raid.create_configuration}, then: {pause: true}}
  - rule: {when: {node: worker-0, step: raid.create_configuration}, then: {fail: mdadm failed}, times: 1}
  - patch: {host: worker-0, spec: {raid: {softwareRAIDVolumes: [{level: "1", sizeGibibytes: 100}]}}}
  - settle: {}
  - crash: operator
  - unrule: hold
  - settle: {}
  - expect: {server: worker-0, has: {raid: [{size_gb: 100}]}}

  - mark: {}
  - patch: {host: worker-0, spec: {raid: {softwareRAIDVolumes: null, hardwareRAIDVolumes: [{level: "5"}]}}}
  - settle: {}
  - expect: {node: worker-0, has: {raid_interface: redfish}, pyrite_only: true}
  - expect: {node: worker-0, target: clean, count: 2, at_most: 2, pyrite_only: true}
  - expect: {server: worker-0, has: {raid: [{raid_level: "5"}]}, pyrite_only: true}
