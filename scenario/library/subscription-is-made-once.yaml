name: subscription-is-made-once
description: A crash between subscribing and saving the ID does not subscribe twice, and a subscription can outlive its host.
steps:
  - host: {name: worker-0}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - never: {server: worker-0, has: {subscriptions: [{destination: "*"}, {destination: "*"}]}}
  - trap: {request: subscription, then: crash-after}
  - apply: {kind: BMCEventSubscription, metadata: {name: alerts}, spec: {hostName: worker-0, destination: https://events.test/alerts}}
  - wait: {trapped: true}
  - wait: {kind: BMCEventSubscription, name: alerts, has: {status: {subscriptionID: "?*"}}}
  - restart: {database: lose}
  - settle: {}
  - expect: {server: worker-0, has: {subscriptions: [{destination: https://events.test/alerts}]}}

  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - delete: {kind: BMCEventSubscription, name: alerts}
  - wait: {kind: BMCEventSubscription, name: alerts, gone: true}
