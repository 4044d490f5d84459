name: late-undeploy-spares-an-external-host
description: The flag is set while an undeploy is on its way.
ironic: {timing: realistic}
steps:
  - host: {name: w, image: true}
  - settle: {}
  - trap: {request: deleted, then: crash-in-flight, by: 1h}
  - patch: {host: w, spec: {image: {url: "http://images.test/os-2.qcow2", checksum: "http://images.test/os-2.sha256"}}}
  - wait: {trapped: true}
  - patch: {host: w, spec: {externallyProvisioned: true}}
  - advance: 3h
  - expect: {server: w, counters: {wipes: 1}}
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: ExternallyProvisioned}]}}
