description: Each of two claims gets a host of its own, with its own image.
steps:
  - host: {name: a}
  - host: {name: b}
  - wait: {kind: BareMetalHost, has: {status: {provisioning: {state: available}}}, count: 2}
  - apply: {kind: Claim, metadata: {name: web}, spec: {image: "http://images.test/web.qcow2"}}
  - wait: {kind: Claim, name: web, has: {status: {host: a}}}
  - apply: {kind: Claim, metadata: {name: db}, spec: {image: "http://images.test/db.qcow2"}}
  - wait: {kind: BareMetalHost, has: {status: {provisioning: {state: provisioned}}}, count: 2}
  - expect: {server: a, image: "http://images.test/web.qcow2"}
  - expect: {server: b, image: "http://images.test/db.qcow2"}
