name: bmc-comes-back
description: A BMC that does not answer for a while, at registration or under a running image, is an error that clears by itself.
steps:
  - host: {name: worker-0, image: true, server: {bmc: {reachable: false}}}
  - wait: {host: worker-0, status: {errorType: registration error, errorCount: 2}}
  - server: {host: worker-0, with: {bmc: {reachable: true}}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, operationalStatus: OK, errorCount: 0}}

  - server: {host: worker-0, with: {bmc: {reachable: false}}}
  - advance: 1h
  - expect: {host: worker-0, status: {conditions: [{type: Manageable, status: "False", reason: PowerFailure}]}}
  - patch: {host: worker-0, spec: {online: false}}
  - advance: 1h
  # A power-off that is asked for is tried all the same.
  - expect: {host: worker-0, status: {errorType: power management error, errorMessage: "*power change failed*"}, pyrite_only: true}
  - server: {host: worker-0, with: {bmc: {reachable: true}}}
  - wait: {host: worker-0, status: {operationalStatus: OK, poweredOn: false, conditions: [{type: Manageable, status: "True"}]}}
  - expect: {server: worker-0, image: true, counters: {wipes: 1, deploys: 1}}
