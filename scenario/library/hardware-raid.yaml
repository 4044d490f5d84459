name: hardware-raid
description: Hardware RAID is built in `preparing` and only once. Leaving the field out keeps it, and an empty list clears it.
steps:
  - host: {name: worker-0, spec: {raid: {hardwareRAIDVolumes: [{level: "1", name: system, sizeGibibytes: 200}, {level: "0"}]}}}
  - never: {host: worker-0, status: {operationalStatus: error}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - expect: {server: worker-0, has: {raid: [{raid_level: "1", volume_name: system, size_gb: 200}, {raid_level: "0", size_gb: MAX}]}}
  - expect: {host: worker-0, status: {provisioning: {raid: {hardwareRAIDVolumes: [{level: "1"}, {level: "0"}]}}}}
  - expect: {node: worker-0, verbs: [manage, inspect, clean]}

  - patch: {host: worker-0, spec: {raid: null, image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - patch: {host: worker-0, spec: {image: null}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - expect: {server: worker-0, has: {raid: [{raid_level: "1"}, {raid_level: "0"}]}}
  - expect: {node: worker-0, target: clean, at_most: 1}

  # The status goes on saying what is built, however often the host is prepared.
  - annotate: {host: worker-0, with: {inspect.metal3.io: ""}}
  - wait: {host: worker-0, state: inspecting}
  - wait: {host: worker-0, state: available}
  - expect: {host: worker-0, status: {provisioning: {raid: {hardwareRAIDVolumes: [{level: "1"}, {level: "0"}]}}}, pyrite_only: true}

  - patch: {host: worker-0, spec: {raid: {hardwareRAIDVolumes: []}}}
  - wait: {server: worker-0, has: {raid: []}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
