name: subscription-fails
description: A subscription that cannot be made or cancelled says why, and goes on when the cause is gone.
steps:
  - host: {name: w}
  - settle: {}
  - never: {host: w, status: {operationalStatus: error}}
  - apply: {kind: BMCEventSubscription, metadata: {name: no-path}, spec: {hostName: w, destination: https://events.test}}
  - apply: {kind: BMCEventSubscription, metadata: {name: token}, spec: {hostName: w, destination: https://events.test/token, httpHeadersRef: {name: headers, namespace: default}}}
  - wait: {kind: BMCEventSubscription, name: no-path, has: {status: {error: "*destination*"}}, pyrite_only: true}
  - wait: {kind: BMCEventSubscription, name: token, has: {status: {error: "*headers*"}}}
  - expect: {server: w, has: {subscriptions: []}}
  - delete: {kind: BMCEventSubscription, name: no-path}
  - wait: {kind: BMCEventSubscription, name: no-path, gone: true}
  - apply: {kind: Secret, metadata: {name: headers, labels: {environment.metal3.io: baremetal}}, stringData: {X-Token: sample}}
  - wait: {kind: BMCEventSubscription, name: token, has: {status: {subscriptionID: "?*", error: ""}}}
  - delete: {kind: Secret, name: headers}

  - mark: {}
  - rule: {name: refuse, when: {method: POST, path: /v1/nodes/*/vendor_passthru}, then: {status: 400}}
  - apply: {kind: BMCEventSubscription, metadata: {name: alerts}, spec: {hostName: w, destination: https://events.test/alerts}}
  - wait: {kind: BMCEventSubscription, name: alerts, has: {status: {subscriptionID: "", error: "?*"}}}
  # The pauses are 5, 10, 20, 40 and 80 seconds.
  - advance: 100s
  - expect: {method: POST, path: /v1/nodes/*/vendor_passthru, count: 5, at_most: 5, pyrite_only: true}
  - unrule: refuse
  - wait: {kind: BMCEventSubscription, name: alerts, has: {status: {subscriptionID: "?*", error: ""}}}

  # One that the BMC may have stays while its list cannot be read. One that it never had goes.
  - rule: {name: blind, when: {method: GET, path: /v1/nodes/*/vendor_passthru}, then: {status: 400}}
  - delete: {kind: BMCEventSubscription, name: token}
  - apply: {kind: BMCEventSubscription, metadata: {name: late}, spec: {hostName: w, destination: https://events.test/late}}
  - advance: 100s
  - expect: {kind: BMCEventSubscription, name: token, has: {status: {subscriptionID: "?*", error: "*cannot be read*"}}, pyrite_only: true}
  - expect: {kind: BMCEventSubscription, name: late, has: {status: {error: "*cannot be read*"}}, pyrite_only: true}
  - delete: {kind: BMCEventSubscription, name: late}
  - advance: 5s
  - expect: {kind: BMCEventSubscription, name: late, gone: true, pyrite_only: true}
  - unrule: blind
  - wait: {kind: BMCEventSubscription, name: token, gone: true}

  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: w, status: {operationalStatus: detached}}
  - delete: {kind: BMCEventSubscription, name: alerts}
  - apply: {kind: BMCEventSubscription, metadata: {name: late}, spec: {hostName: w, destination: https://events.test/late}}
  - settle: {}
  - expect: {kind: BMCEventSubscription, has: {status: {error: "*detached*"}}, count: 2, pyrite_only: true}
  - delete: {kind: BMCEventSubscription, name: late}
  - wait: {kind: BMCEventSubscription, name: late, gone: true, pyrite_only: true}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - wait: {kind: BMCEventSubscription, name: alerts, gone: true}
  - expect: {server: w, has: {subscriptions: []}}

  # The BMC of a host in doubt is left alone too.
  - host: {name: doubted, image: true}
  - settle: {}
  - request: {method: PUT, path: /v1/nodes/default~doubted/states/provision, body: {target: deleted}}
  - settle: {}
  - apply: {kind: BMCEventSubscription, metadata: {name: late}, spec: {hostName: doubted, destination: https://events.test/late}}
  - advance: 5m
  - expect: {server: doubted, has: {subscriptions: []}, pyrite_only: true}
  - annotate: {host: doubted, with: {pyrite.dev/resolve: erase}}
