name: subscription-request-outlives-a-crash
description: A crashed operator's request to subscribe lands late, and the BMC still has one subscription.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - trap: {request: subscription, by: 25s, then: crash-in-flight}
  - apply: {kind: BMCEventSubscription, metadata: {name: alerts-2}, spec: {destination: "https://events.test/alerts-2", hostName: worker-0}}
  - settle: {}
  - expect: {kept: P7}
