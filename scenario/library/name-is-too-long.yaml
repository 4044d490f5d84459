name: name-is-too-long
description: A host whose namespace and name together are too long for a node's name has an error, and can be deleted.
steps:
  - apply: {kind: Namespace, metadata: {name: lab-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}
  - host:
      name: &long "lab-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx/\
        rack-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\
        worker-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
  - wait: {host: *long, status: {errorType: registration error, errorMessage: "*name*"}}
  - delete: {host: *long}
  - wait: {host: *long, gone: true, pyrite_only: true}
