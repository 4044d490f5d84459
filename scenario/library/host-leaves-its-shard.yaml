name: host-leaves-its-shard
description: A host whose labels no longer match its shard is detached and released, and is adopted as it runs when it comes back.
operator: {shard: east}
steps:
  - host: {name: worker-0, image: true, labels: {shard: east}}
  - wait: {host: worker-0, state: provisioned, has: {metadata: {labels: {pyrite.dev/owner: east}}}, pyrite_only: true}
  - never: {server: worker-0, power: "off"}
  - patch: {kind: BareMetalHost, metadata: {name: worker-0, labels: {shard: west}}}
  - wait: {host: worker-0, event: ShardReleased, has: {metadata: {labels: {pyrite.dev/owner: null}}, status: {operationalStatus: detached}}, pyrite_only: true}
  - expect: {node: worker-0, gone: true}

  - patch: {kind: BareMetalHost, metadata: {name: worker-0, labels: {shard: east}}}
  - wait: {node: worker-0, state: active, verbs: [manage, inspect, provide, active, manage, adopt]}

  # A detach that a user asks for gives nothing away.
  - never: {host: worker-0, has: {metadata: {labels: {pyrite.dev/owner: null}}}, pyrite_only: true}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: worker-0, status: {operationalStatus: detached}}
