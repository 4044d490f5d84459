name: subscriptions-side-by-side
description: Each subscription has an entry of its own on the BMC, waits for its node to rest, and leaves other people's entries alone.
steps:
  - rule: {name: hold, when: {node: w, state: inspect wait}, then: {pause: true}}
  - host: {name: w}
  - host: {name: unmanaged, spec: {bmc: null}}
  - host: {name: unreached, server: {bmc: {reachable: false}}}
  - wait: {rule: hold}
  - apply: {kind: BMCEventSubscription, metadata: {name: first}, spec: &alerts {hostName: w, destination: https://events.test/alerts, context: rack-1}}
  - apply: {kind: BMCEventSubscription, metadata: {name: idle}, spec: {hostName: unmanaged, destination: https://events.test/alerts}}
  - apply: {kind: BMCEventSubscription, metadata: {name: early}, spec: {hostName: unreached, destination: https://events.test/alerts}}
  - advance: 2m
  - expect: {server: w, has: {subscriptions: []}, pyrite_only: true}
  - expect: {kind: BMCEventSubscription, name: idle, has: {metadata: {finalizers: [bmceventsubscription.metal3.io]}}}
  - delete: {kind: BMCEventSubscription, name: idle}
  - wait: {kind: BMCEventSubscription, name: idle, gone: true, pyrite_only: true}
  - expect: {method: GET, path: /v1/nodes/*/vendor_passthru, at_most: 0, pyrite_only: true}
  - delete: {kind: BMCEventSubscription, name: early}
  - delete: {host: unreached}
  - unrule: hold
  - settle: {}

  - request: {method: POST, path: &create "/v1/nodes/default~w/vendor_passthru?method=create_subscription", body: {Destination: https://events.test/alerts, Context: theirs}}
  - request: {method: POST, path: *create, body: {Destination: https://events.test/theirs, Context: rack-1}}
  - mark: {}
  # A new subscription need not wait for what an earlier operator may have sent.
  - crash: operator
  - apply: {kind: BMCEventSubscription, metadata: {name: twin}, spec: *alerts}
  - advance: 10s
  - expect: {kind: BMCEventSubscription, has: {status: {subscriptionID: "?*"}}, count: 2}
  - expect: {method: POST, path: /v1/nodes/*/vendor_passthru, count: 1, at_most: 1}

  - delete: {kind: BMCEventSubscription, name: first}
  - wait: {kind: BMCEventSubscription, name: first, gone: true}
  - expect: {method: DELETE, path: /v1/nodes/*/vendor_passthru, count: 1, at_most: 1}
  - expect: {server: w, has: {subscriptions: [{destination: "*/alerts", context: rack-1}, {context: theirs}, {destination: "*/theirs"}]}}

  # A request that lands long after a crash is not sent a second time.
  - settle: {}
  - mark: {}
  - trap: {request: subscription, by: 25s, then: crash-in-flight}
  - apply: {kind: BMCEventSubscription, metadata: {name: late}, spec: {hostName: w, destination: https://events.test/late}}
  - settle: {}
  - expect: {kind: BMCEventSubscription, name: late, has: {status: {subscriptionID: "?*"}}}
  - expect: {method: POST, path: /v1/nodes/*/vendor_passthru, at_most: 1, pyrite_only: true}

  # Deleting the host cancels only those that are deleted with it.
  - delete: {kind: BMCEventSubscription, name: late}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {method: DELETE, path: /v1/nodes/*/vendor_passthru, count: 1, at_most: 1, pyrite_only: true}
  - expect: {server: w, has: {subscriptions: [{destination: "*/alerts", context: rack-1}]}}
