name: moved-in-mid-deletion
description: The carried status is that of a deleted host, and this one is not deleted.
steps:
  - host: {name: w, image: true}
  - settle: {}
  - delete: {host: w}
  - wait: {host: w, state: powering off before delete}
  - put_back: {host: w, with_status: true}
  - settle: {}
  - expect: {host: w, status: {errorType: registration error, errorCount: 1}}
