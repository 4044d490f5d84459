name: name-is-too-long
description: A host whose namespace and name together are too long for a node's name has an error, and can be deleted.
steps:
  - host:
      name: &long "room-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\
        rack-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\
        worker-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
  - wait: {host: *long, status: {errorType: registration error, errorMessage: "*name*"}}
  - delete: {host: *long}
  - wait: {host: *long, gone: true, pyrite_only: true}
