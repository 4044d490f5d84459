name: restore-to-deprovisioning-after-an-adoption
description: The backup is of an earlier deprovisioning, and the present node was adopted.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - restart: {database: lose}
  - settle: {}
  - patch: {host: w, status: {provisioning: {ID: "6f1c1d0a-52c8-4a4e-9d57-0c8a1b2e3f41", state: deprovisioning}, operationHistory: {provision: {start: "2029-01-01T00:00:00Z"}}}}
  - crash: operator
  - advance: 1h
  - expect: {server: w, counters: {wipes: 1}}
  - expect: {host: w, status: {conditions: [{type: InDoubt, reason: OtherDeployment}]}}
