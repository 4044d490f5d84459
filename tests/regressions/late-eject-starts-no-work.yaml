name: late-eject-starts-no-work
description: "No breach: a late eject does not make another client's erase the operator's."
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true, spec: {externallyProvisioned: true}}
  - apply: {kind: DataImage, metadata: {name: worker-0}, spec: {url: "http://images.test/data-2.iso"}}
  - settle: {}
  - server: {host: worker-0, with: {bmc: {}, power: "off"}}
  - trap: {request: media, by: 25s, then: crash-in-flight}
  - delete: {name: worker-0, kind: DataImage}
  - settle: {until: {trapped: true}}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: deleted}, may_fail: true}
  - expect: {kept: P12}
