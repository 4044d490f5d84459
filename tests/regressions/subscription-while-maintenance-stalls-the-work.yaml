name: subscription-while-maintenance-stalls-the-work
description: Another client's maintenance keeps a cleaning from ending. The subscription does not wait for it.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {}
  - apply: {kind: BMCEventSubscription, metadata: {name: alerts-1}, spec: {destination: "https://events.test/alerts-1", hostName: worker-0}}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/maintenance", body: {reason: new fans}, may_fail: true}
  - patch: {host: worker-0, spec: {image: {checksum: "http://images.test/os-2.sha256", url: "http://images.test/os-2.qcow2"}}}
  - request: {method: PUT, path: "/v1/nodes/default~worker-0/states/provision", body: {target: deleted}, may_fail: true}
  - expect: {kept: P7}
