name: others-meddle
description: When another client powers a server off or deletes its node, the host is put right without a new deployment.
steps:
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - never: {host: worker-0, status: {provisioning: {state: deprovisioning}}}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/states/power, body: {target: power off}}
  - wait: {server: worker-0, power: "on", counters: {power_offs: 2}}
  - wait: {node: worker-0, unlocked: true}
  - request: {method: PUT, path: /v1/nodes/default~worker-0/maintenance, body: {reason: by hand}}
  - request: {method: DELETE, path: /v1/nodes/default~worker-0}
  - wait: {node: worker-0, state: active, verbs: [manage, inspect, provide, active, manage, adopt]}
  - expect: {server: worker-0, power: "on", image: true, counters: {wipes: 1, deploys: 1, power_offs: 2}}
