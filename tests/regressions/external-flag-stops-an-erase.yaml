name: external-flag-stops-an-erase
description: The flag comes while the host shows deprovisioning and its request has not got through.
steps:
  - host: {name: w, image: true}
  - wait: {host: w, status: {provisioning: {state: provisioned}}}
  - settle: {}
  - rule: {name: busy, when: {method: PUT, target: deleted}, then: {status: 409}}
  - patch: {host: w, spec: {image: null}}
  - wait: {host: w, status: {provisioning: {state: deprovisioning}}}
  - patch: {host: w, spec: {externallyProvisioned: true}}
  - advance: 1s
  - unrule: busy
  - wait: {host: w, event: HostInDoubt, status: {operationalStatus: error, conditions: [{type: InDoubt, reason: ExternallyProvisioned}, {type: Ready, status: "False"}]}}
  - delete: {host: w}
  - wait: {host: w, gone: true}
  - expect: {server: w, image: true, counters: {wipes: 1}}
