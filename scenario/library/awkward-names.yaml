name: awkward-names
description: Hosts whose names repeat in another namespace, or end as a file's does, get nodes of their own.
steps:
  - apply: {kind: Namespace, metadata: {name: lab}}
  - host: {name: worker-0, image: true}
  - host: {name: lab/worker-0}
  - host: {name: rack.json}
  - host: {name: detail}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - wait: {host: lab/worker-0, status: {provisioning: {state: available}}}
  - wait: {host: rack.json, status: {provisioning: {state: available}}}
  - wait: {host: detail, status: {provisioning: {state: available}}}
  - delete: {host: lab/worker-0}
  - delete: {host: rack.json}
  - delete: {host: detail}
  - wait: {host: lab/worker-0, gone: true}
  - wait: {host: rack.json, gone: true}
  - wait: {host: detail, gone: true}
  - expect: {node: worker-0, state: active, verbs: [manage, inspect, provide, active]}
