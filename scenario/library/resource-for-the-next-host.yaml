name: resource-for-the-next-host
description: A DataImage that is made while its host is being deleted is not owned by that host, and stays for the next.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - rule: {name: hold, when: {node: w, state: clean wait}, then: {pause: true}}
  - delete: {host: w}
  - wait: {node: w, state: clean wait}
  - apply: {kind: DataImage, metadata: {name: w}, spec: {url: http://images.test/data.iso}}
  - settle: {}
  - expect: {kind: DataImage, name: w, has: {metadata: {ownerReferences: null}}, pyrite_only: true}

  - unrule: hold
  - wait: {host: w, gone: true}
  - expect: {kind: DataImage, name: w, gone: false, pyrite_only: true}
