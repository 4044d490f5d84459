name: restore-to-an-earlier-image
description: The backup has the last image in its status and the present one in its spec, which reads as a change that is due.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}}}
  - wait: {server: w, image: "http://images.test/os-2.qcow2"}
  - settle: {}
  - patch: {host: w, status: {provisioning: {image: {url: "http://images.test/os-1.qcow2", checksum: "http://images.test/os-1.sha256"}}}}
  - crash: operator
  - advance: 1h
  - expect: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: OtherDeployment}, {type: Ready, status: "False"}]}}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - settle: {}
  - expect: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK, provisioning: {state: provisioned, image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}}}}
  - expect: {node: w, verbs: [manage, inspect, provide, active, deleted, active]}
