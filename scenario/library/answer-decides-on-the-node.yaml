name: answer-decides-on-the-node
description: An answer to a doubt is carried out on the node if that can serve, and else the node is removed as it is.
steps:
  - host: {name: w, image: true}
  - settle: {}

  # The status is that of a backup, taken while an earlier deployment was being taken off.
  - patch: {host: w, status: {provisioning: {state: deprovisioning}, operationHistory: {provision: {start: "2029-01-01T00:00:00Z"}}}}
  - wait: {host: w, status: {conditions: [{type: InDoubt, reason: OtherDeployment}]}}
  - annotate: {host: w, with: {pyrite.dev/resolve: erase}}
  - settle: {}
  - expect: {host: w, state: provisioned, event: DoubtResolved}
  - expect: {node: w, verbs: [manage, inspect, provide, active, deleted, active]}

  # The answer may come together with the backup.
  - patch: {host: w, metadata: {annotations: {pyrite.dev/resolve: erase}}, status: {provisioning: {state: available, image: null}}}
  - settle: {}
  - expect: {node: w, verbs: [manage, inspect, provide, active, deleted, active, deleted, active]}

  # A node whose rebuild has failed cannot vouch for a server that is kept.
  - rule: {when: {node: w, state: wait call-back}, then: {fail: no agent}, times: 1}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: rebuild}}
  - settle: {}
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: ImageGone}]}}
  - mark: {}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - wait: {method: DELETE, path: /v1/nodes/*}
  - expect: {method: PATCH, at_most: 0}
  - wait: {node: w, state: active}

  # Nor can one stay that a request to undeploy may still reach.
  - settle: {}
  - never: {server: w, image: false}
  - trap: {request: deleted, then: crash-in-flight, by: 20m}
  - patch: {host: w, spec: {image: null}}
  - wait: {trapped: true}
  - patch: {host: w, metadata: {annotations: {pyrite.dev/resolve: keep}}, spec: {externallyProvisioned: true}}
  - advance: 30m
  - expect: {host: w, state: externally provisioned, event: NodeReplaced}
