name: lock-is-no-power-change
description: A host whose node is locked for other work does not say that it waits for a power change.
ironic: {durations: {unlock: 10s}}
steps:
  - host: {name: w, spec: {externallyProvisioned: true}, server: {power: "on"}}
  - never: {host: w, status: {conditions: [{type: Progressing, message: "*power change*"}]}, pyrite_only: true}
  - wait: {node: w, state: active, unlocked: true, pyrite_only: true}
  - wait: {host: w, state: externally provisioned, status: {operationalStatus: OK, poweredOn: true}}
