name: restored-backup
description: A host that a restore has made available again, while its server runs, waits in doubt and is then kept.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - never: {server: w, image: false}
  - patch: {host: w, spec: {image: null}, status: {provisioning: {state: available, image: null}, lastAttemptedImage: null}}
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: UnexpectedImage}, {type: Ready, status: "False"}]}}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - wait: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK, provisioning: {state: externally provisioned}}}
  - expect: {server: w, power: "on", counters: {wipes: 1, deploys: 1}}
