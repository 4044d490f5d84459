name: cleaning-turned-off-at-deletion
description: Turning cleaning off as a host is deleted spares the disk, and also frees a host whose cleaning keeps failing.
steps:
  - host: {name: worker-0, image: true}
  - host: {name: failing, image: true}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}}}
  - wait: {host: failing, status: {provisioning: {state: provisioned}}}
  - patch: {host: worker-0, spec: {automatedCleaningMode: disabled}}
  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {server: worker-0, power: "off", image: true, counters: {wipes: 1}}

  - rule: {when: {node: failing, step: erase_devices_metadata}, then: {fail: disk is read-only}}
  - patch: {host: failing, spec: {image: null}}
  - wait: {host: failing, status: {errorType: provisioning error}}
  - patch: {host: failing, spec: {automatedCleaningMode: disabled}}
  - wait: {host: failing, status: {provisioning: {state: available}, operationalStatus: OK}}

  # `externallyProvisioned` spares the disk too, if it comes before the undeploy.
  - host: {name: handed-over, image: true}
  - wait: {host: handed-over, state: provisioned}
  - rule: {name: busy, when: {node: handed-over, target: deleted}, then: {status: 409}}
  - delete: {host: handed-over}
  - wait: {rule: busy}
  - patch: {host: handed-over, spec: {externallyProvisioned: true}}
  - advance: 1s
  - unrule: busy
  - wait: {host: handed-over, gone: true}
  - expect: {server: handed-over, image: true, counters: {wipes: 1}, pyrite_only: true}
