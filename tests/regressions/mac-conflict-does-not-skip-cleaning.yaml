name: mac-conflict-does-not-skip-cleaning
description: A deleted host with a working node is cleaned although its boot MAC is taken.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - host: {name: b, spec: {bootMACAddress: "02:00:00:00:00:77"}}
  - settle: {}
  - patch: {host: w, spec: {bootMACAddress: "02:00:00:00:00:77"}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {server: w, image: false}
