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
