name: back-off-doubles
description: The wait after a failure doubles each time, and a new spec, a new Secret or a restart cuts it short.
steps:
  - rule: {name: refuse, when: {node: worker-0, state: verifying}, then: {fail: no answer}}
  - host: {name: worker-0}
  # Each wait is 2^errorCount minutes, less up to half.
  - wait: {host: worker-0, event: RegistrationError, status: {errorType: registration error, errorMessage: "*no answer*", errorCount: 1}}
  - advance: 55s
  - expect: {node: worker-0, target: manage, at_most: 1}
  - advance: 66s
  - expect: {node: worker-0, target: manage, count: 2}
  - wait: {host: worker-0, status: {errorCount: 3}}
  - advance: 235s
  - expect: {node: worker-0, target: manage, at_most: 3}
  - advance: 246s
  - expect: {node: worker-0, target: manage, count: 4}

  - wait: {host: worker-0, status: {errorCount: 5}}
  - patch: {host: worker-0, metadata: {labels: {rack: one}}}
  - advance: 1m
  - expect: {host: worker-0, status: {errorCount: 5, conditions: [{type: Progressing, message: "*registration error*"}]}, pyrite_only: true}
  - patch: {host: worker-0, spec: {description: cable replaced}}
  - advance: 30s
  - expect: {host: worker-0, status: {errorCount: 6}, pyrite_only: true}
  - patch: {kind: Secret, name: worker-0-bmc, metadata: {labels: {rotated: "yes"}}}
  - advance: 30s
  - expect: {node: worker-0, target: manage, count: 7, at_most: 7}
  - crash: operator
  - advance: 30s
  - expect: {node: worker-0, target: manage, count: 8, at_most: 8}

  - unrule: refuse
  - wait: {host: worker-0, status: {provisioning: {state: available}, errorType: null, errorMessage: "", errorCount: 0}}
