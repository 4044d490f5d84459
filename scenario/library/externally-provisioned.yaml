name: externally-provisioned
description: A server that something else installed is adopted and powered, but never inspected or erased.
steps:
  - host: {name: worker-0, spec: {externallyProvisioned: true}}
  - wait: {host: worker-0, status: {provisioning: {state: externally provisioned}, poweredOn: true}}
  - expect: {node: worker-0, state: active, verbs: [manage, adopt]}
  - expect: {server: worker-0, power: "on", booted_from: disk}

  - delete: {host: worker-0}
  - wait: {host: worker-0, gone: true}
  - expect: {node: worker-0, gone: true, verbs: [manage, adopt]}
  - expect: {server: worker-0, power: "off", counters: {wipes: 0, deploys: 0, power_ons: 1, power_offs: 1}}

  # A Machine's server that is already online needs no flag from the user.
  - host:
      name: linked
      spec: {bmc: null, consumerRef: {apiVersion: pyrite.dev/v1alpha1, kind: Machine, name: installed}}
      server: {bmc: {address: &bmc "redfish://installed.test/redfish/v1/Systems/1"}, power: "on", image: http://images.test/by-hand.raw}
  - apply: {kind: Machine, metadata: {name: installed, annotations: {metal3.io/BareMetalHost: default/linked}}, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - patch: {host: linked, spec: {bmc: {address: *bmc, credentialsName: linked-bmc}}}
  - wait: {host: linked, state: externally provisioned, event: ExternallyProvisioned, pyrite_only: true}
  - expect: {server: linked, image: http://images.test/by-hand.raw, counters: {wipes: 0, power_offs: 0}, pyrite_only: true}
