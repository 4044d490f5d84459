steps:
  - host: {name: w, image: true}
  - wait: {host: w, state: provisioned}
  - rule: {when: {node: w, state: adopting}, then: {fail: no boot device}, times: 1}
  - restart: {database: lose}
  - wait: {node: w, state: adopt failed}
  - wait: {host: w, has: {status: {operationalStatus: error}}}
  - annotate: {host: w, with: {pyrite.dev/retry: ""}}
  - wait: {node: w, state: active}
  - expect: {kept: P3}
