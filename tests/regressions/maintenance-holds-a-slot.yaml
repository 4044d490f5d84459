name: maintenance-holds-a-slot
description: "No breach: work that stalls in another client's maintenance keeps other hosts waiting."
seed: 984348
ironic: {timing: realistic}
operator: {provisioning_limit: 1}
steps:
  - host: {name: worker-0, image: true}
  - host: {name: worker-1, image: true}
  - settle: {until: {node: worker-1, state: clean wait}}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/maintenance", body: {reason: new fans}, may_fail: true}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: provide}, may_fail: true}
  - settle: {}
  - patch: {host: worker-1, spec: {image: null}}
  - expect: {kept: P7}
