name: bmc-secret-forms
description: A BMC login is read without the white space around it, must be whole, and its password is never shown in an error.
steps:
  - host: {name: padded, server: {bmc: {username: root, password: calvin}}}
  - apply: {kind: Secret, metadata: {name: padded-bmc}, stringData: {username: " root\n", password: "calvin\n"}}
  - host: {name: nameless}
  - apply: {kind: Secret, metadata: {name: nameless-bmc}, data: {password: Y2Fsdmlu}}
  - host: {name: blank}
  - apply: {kind: Secret, metadata: {name: blank-bmc}, stringData: {username: root, password: "\n"}}
  - wait: {host: padded, state: available, status: {goodCredentials: {credentials: {name: padded-bmc, namespace: default}, credentialsVersion: "?*"}}}
  - wait: {host: nameless, status: {errorType: registration error, errorMessage: "*username*"}}
  - wait: {host: blank, status: {errorType: registration error, errorMessage: "*password*"}}
  - expect: {method: POST, path: /v1/nodes, at_most: 1}

  - rule: {name: echo, when: {node: leaky-*, state: inspecting}, then: {fail: "login with s3cr or long-secret failed"}}
  - host: {name: leaky-long}
  - apply: {kind: Secret, metadata: {name: leaky-long-bmc}, stringData: {username: root, password: "long-secret\n"}}
  - host: {name: leaky-four}
  - apply: {kind: Secret, metadata: {name: leaky-four-bmc}, stringData: {username: root, password: s3cr}}
  # To hide so short a password in other words would give it away.
  - host: {name: leaky-short}
  - apply: {kind: Secret, metadata: {name: leaky-short-bmc}, stringData: {username: root, password: log}}
  - never: {kind: Event, has: {involvedObject: {name: leaky-long}, message: "*long-secret*"}, pyrite_only: true}
  - wait: {host: leaky-long, status: {errorMessage: "*with s3cr or ??? failed*"}, pyrite_only: true}
  - wait: {host: leaky-four, status: {errorMessage: "*with ??? or long-secret failed*"}, pyrite_only: true}
  - wait: {host: leaky-short, status: {errorMessage: "*login with s3cr or long-secret failed*"}}
  - unrule: echo

  # A new login ends the wait for the next try.
  - patch: {kind: Secret, name: leaky-short-bmc, stringData: {password: longer}}
  - advance: 20s
  - expect: {host: leaky-short, state: available, pyrite_only: true}
  - expect: {host: leaky-long, state: inspecting, pyrite_only: true}

  # A host that is already deleted does not take a Secret with it.
  - apply: {kind: Secret, metadata: {name: borrowed}, stringData: {username: root, password: calvin}}
  - patch: {host: padded, spec: {bmc: {credentialsName: borrowed}}}
  - delete: {host: padded}
  - wait: {host: padded, gone: true}
  - settle: {}
  - expect: {kind: Secret, name: borrowed, has: {metadata: {finalizers: [], ownerReferences: []}}, pyrite_only: true}
