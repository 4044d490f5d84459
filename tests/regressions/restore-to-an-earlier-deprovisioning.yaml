name: restore-to-an-earlier-deprovisioning
description: The backup was taken while the last deployment of the very same image was being taken off.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - patch: {host: w, status: {provisioning: {state: deprovisioning}, operationHistory: {provision: {start: "2029-01-01T00:00:00Z"}}}}
  - advance: 1h
  - expect: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: OtherDeployment}, {type: Ready, status: "False"}]}}
  - expect: {server: w, counters: {wipes: 1}}
  - annotate: {host: w, with: {pyrite.dev/resolve: erase}}
  - settle: {}
  - expect: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {server: w, image: true, counters: {wipes: 2, deploys: 2}}
