name: subscription-of-a-deleted-host
description: A subscription whose ID was never saved can still be cancelled while its deleted host is being cleaned.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - rule: {name: hold, when: {node: w, state: clean wait}, then: {pause: true}}
  - trap: {request: subscription, then: crash-after}
  - apply: {kind: BMCEventSubscription, metadata: {name: alerts}, spec: {hostName: w, destination: https://events.test/alerts}}
  - wait: {trapped: true}
  - delete: {host: w}
  - wait: {rule: hold}
  - advance: 1m

  - delete: {kind: BMCEventSubscription, name: alerts}
  - wait: {kind: BMCEventSubscription, name: alerts, gone: true}
  - expect: {server: w, has: {subscriptions: []}, pyrite_only: true}
  - unrule: hold
  - wait: {host: w, gone: true}
