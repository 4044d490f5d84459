name: another-client-undeploys
description: A host whose image is taken off behind its back is not ready, and is deployed again only when told to.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: ImageGone}, {type: Ready, status: "False"}]}}
  - settle: {}
  - expect: {server: w, image: false, counters: {deploys: 1}}
  - annotate: {host: w, with: {pyrite.dev/resolve: erase}}
  - wait: {server: w, image: true}
  - wait: {host: w, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK, provisioning: {state: provisioned}}}

  - host: {name: kept, image: true}
  - settle: {}
  - request: {method: PUT, path: /v1/nodes/default~kept/states/provision, body: {target: deleted}}
  - wait: {host: kept, event: HostInDoubt}
  - settle: {}
  - annotate: {host: kept, with: {pyrite.dev/resolve: keep}}
  - wait: {host: kept, event: DoubtResolved}
  - wait: {host: kept, has: {metadata: {annotations: {pyrite.dev/resolve: null}}}, status: {operationalStatus: OK}}
  - expect: {server: kept, counters: {deploys: 1}}

  # An edit that ends the doubt cannot be undone to have the empty server adopted, even if its node has gone.
  - request: {method: PUT, path: /v1/nodes/default~w/states/provision, body: {target: deleted}}
  - wait: {host: w, status: {conditions: [{type: InDoubt, reason: ImageGone}]}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: ""}}
  - wait: {host: w, status: {operationalStatus: detached}}
  - annotate: {host: w, with: {baremetalhost.metal3.io/detached: null}}
  - patch: {host: w, spec: {image: {url: http://images.test/os-2.qcow2}, userData: {name: missing}}}
  - wait: {host: w, status: {errorType: provisioning error}}
  - patch: {host: w, spec: {image: {url: http://images.test/os-1.qcow2}, userData: null}}
  - wait: {server: w, image: http://images.test/os-1.qcow2}
