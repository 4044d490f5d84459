name: bad-input-stops-no-fencing
description: Input that only a deployment or the agent needs is wrong, and the server is switched all the same.
steps:
  - apply: {kind: Secret, metadata: {name: net}, stringData: {networkData: "links: []\nnetworks: []\nservices: []\n"}}
  - host: {name: w, image: true, spec: {preprovisioningNetworkDataName: net}}
  - settle: {}
  - apply: {kind: Secret, metadata: {name: net}, stringData: {networkData: "links: [unclosed"}}
  - annotate: {host: w, with: {reboot.metal3.io/fence: ""}}
  - wait: {server: w, power: "off"}
  # This one parses, and Ironic refuses it.
  - apply: {kind: Secret, metadata: {name: net}, stringData: {networkData: "links: 7"}}
  - annotate: {host: w, with: {reboot.metal3.io/fence: null}}
  - wait: {server: w, power: "on"}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}, userData: {name: missing}}}
  - wait: {host: w, status: {errorType: provisioning error}}
  - annotate: {host: w, with: {reboot.metal3.io/fence: ""}}
  - wait: {server: w, power: "off", image: "http://images.test/os-1.qcow2"}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {server: w, image: false}
