name: event-subscription
description: A subscription waits for its host, is made on the BMC, survives an edit of its labels, and is taken off again.
steps:
  - apply: {kind: Secret, metadata: {name: headers, labels: {environment.metal3.io: baremetal}}, stringData: {X-Token: sample}}
  - apply:
      kind: BMCEventSubscription
      metadata: {name: alerts}
      spec: {hostName: worker-0, destination: https://events.test/alerts, context: rack-1, httpHeadersRef: {name: headers, namespace: default}}
  - wait: {kind: BMCEventSubscription, name: alerts, has: {status: {error: "?*"}}}
  - host: {name: worker-0}
  - wait:
      kind: BMCEventSubscription
      name: alerts
      has: {metadata: {finalizers: [bmceventsubscription.metal3.io]}, status: {subscriptionID: "?*", error: ""}}
  - expect: {server: worker-0, has: {subscriptions: [{destination: https://events.test/alerts, context: rack-1}]}}
  # The BMC's reply gives the ID, so its list is read only beforehand.
  - expect: {method: GET, path: /v1/nodes/*/vendor_passthru, at_most: 1, pyrite_only: true}

  - patch: {kind: BMCEventSubscription, metadata: {name: alerts, labels: {rack: one}}}
  - wait: {host: worker-0, status: {provisioning: {state: available}}}
  - delete: {kind: BMCEventSubscription, name: alerts}
  - wait: {kind: BMCEventSubscription, name: alerts, gone: true}
  - expect: {server: worker-0, has: {subscriptions: []}}
