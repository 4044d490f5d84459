name: subscription-is-seen-before-its-host
description: A subscription that reaches the operator before its paused host is left alone.
ironic: {timing: realistic}
steps:
  - settle: {}
  - host: {name: worker-0, image: true}
  - apply: {kind: BMCEventSubscription, metadata: {name: alerts-2}, spec: {destination: "https://events.test/alerts-2", hostName: worker-0}}
  - annotate: {host: worker-0, with: {baremetalhost.metal3.io/paused: ""}}
  - expect: {kept: P5}
