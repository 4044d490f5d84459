name: health-is-reported
description: The condition Healthy follows what the BMC reports, is unknown until it does, and outlasts a lost node.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - expect: {host: w, status: {conditions: [{type: Healthy, status: Unknown}]}}
  - server: {host: w, with: {health: Critical}}
  - wait: {host: w, status: {conditions: [{type: Healthy, status: "False", reason: CriticalError}]}}
  - never: {host: w, status: {conditions: [{type: Healthy, status: "True"}]}}
  - restart: {database: lose}
  - settle: {}
  - server: {host: w, with: {health: Warning}}
  - wait: {host: w, status: {conditions: [{type: Healthy, status: "False", reason: Warning}]}}

  # Each bad reading is told once.
  - patch: {host: w, spec: {online: false}}
  - settle: {}
  - expect: {kind: Event, has: {reason: HealthCritical, type: Warning}, count: 1, at_most: 1, pyrite_only: true}
  - expect: {kind: Event, has: {reason: HealthWarning, type: Warning}, count: 1, at_most: 1, pyrite_only: true}
  - expect: {host: w, status: {conditions: [{type: Healthy, message: "*event log*"}, {type: Manageable, message: ""}]}, pyrite_only: true}

  - server: {host: w, with: {bmc: {reachable: false}}}
  - wait:
      host: w
      event: BMCUnreachable
      status: {conditions: [{type: Manageable, status: "False", reason: PowerFailure, message: "*no answer*BMC*"}]}
      pyrite_only: true
  - patch: {host: w, spec: {online: true}}
  - wait: {host: w, status: {conditions: [{type: Progressing, message: "*The BMC does not answer*"}]}, pyrite_only: true}
  - server: {host: w, with: {bmc: {reachable: true}}}
