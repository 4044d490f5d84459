name: inspection-mode-changes-after-a-failure
description: An inspection whose agent cannot boot is retried after a back-off, and succeeds once it is made out of band.
steps:
  - rule: {name: no-agent, when: {node: worker-0, state: inspect wait}, then: {fail: timeout reached while inspecting the node}}
  - host: {name: worker-0}
  - wait: {host: worker-0, status: {errorType: inspection error, errorMessage: "*timeout reached*"}}
  - advance: 55s
  - expect: {node: worker-0, verbs: [manage, inspect]}
  - wait: {host: worker-0, status: {errorType: inspection error, errorCount: 2}}
  - expect: {node: worker-0, verbs: [manage, inspect, inspect]}

  # Ironic changes no interface in `inspect failed`.
  - patch: {host: worker-0, spec: {inspectionMode: fast}}
  - wait: {host: worker-0, status: {provisioning: {state: available}, operationalStatus: OK}, pyrite_only: true}
  - expect: {node: worker-0, has: {inspect_interface: redfish}, verbs: [manage, inspect, inspect, manage, inspect], pyrite_only: true}
