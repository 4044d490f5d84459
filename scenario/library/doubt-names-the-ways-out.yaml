name: doubt-names-the-ways-out
description: A host in doubt says what was expected, what was found, and which answers would end the doubt.
steps:
  - host: {name: w, image: true, spec: {bmc: {address: &bmc "redfish://rack.test/redfish/v1/Systems/1"}}}
  - settle: {}
  - never: {server: w, image: false}
  - host: {name: copy, spec: {bmc: {address: *bmc}}}
  - wait: {host: copy, status: {errorMessage: "*the host default/w had it first. Correct spec.bmc.address, or delete one of the two."}, pyrite_only: true}
  - delete: {host: copy}
  - wait: {host: copy, gone: true}

  # A backup from before the deployment.
  - patch: {host: w, spec: {image: null}, status: {provisioning: {state: available, image: null}, lastAttemptedImage: null}}
  - wait:
      host: w
      status:
        errorType: registration error
        errorMessage: "*expected a server with no image*found the node * in `active`*resolve=keep*resolve=erase*with the spec."
        conditions: [{type: Progressing, message: "*Waiting for the doubt to be resolved*"}]

  - delete: {host: w}
  - wait: {host: w, status: {errorMessage: "*resolve=keep*pyrite.dev/force-delete lets the host go*"}, pyrite_only: true}
  - annotate: {host: w, with: {pyrite.dev/resolve: keep}}
  - wait: {host: w, gone: true}
  - expect: {server: w, power: "on"}
