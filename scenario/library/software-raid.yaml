name: software-raid
description: Software RAID is built by the agent, never under a running image, and goes when the field does.
steps:
  - host: {name: worker-0, image: true, spec: {raid: {softwareRAIDVolumes: [{level: "1"}]}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - expect: {node: worker-0, has: {raid_interface: agent}, verbs: [manage, inspect, clean, provide, active]}
  - expect: {server: worker-0, has: {raid: [{raid_level: "1", controller: software}]}}

  - patch: {host: worker-0, spec: {raid: null}}
  - settle: {}
  - expect: {server: worker-0, image: true, has: {raid: [{raid_level: "1"}]}}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {server: worker-0, has: {raid: []}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
