name: linked-unmanaged-host
description: A Machine runs on the unmanaged host that an installer left it, and BMC credentials later change nothing on the server.
steps:
  - host: {name: spare}
  - host: {name: stranger, spec: {bmc: null}}
  - host:
      name: worker-0
      spec:
        bmc: null
        online: false
        consumerRef: {apiVersion: pyrite.dev/v1alpha1, kind: Machine, namespace: default, name: installed}
      server: {bmc: {address: "redfish://installed.test/redfish/v1/Systems/1"}, power: "on", image: http://images.test/by-hand.raw}
  - wait: {host: spare, status: {provisioning: {state: available}}}
  - wait: {host: worker-0, status: {provisioning: {state: unmanaged}}}
  - apply: {kind: Machine, metadata: {name: installed, annotations: {metal3.io/BareMetalHost: default/worker-0}}, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: Machine, name: installed, has: {status: {phase: Running, host: worker-0}}}
  - never: {host: worker-0, has: {spec: {image: {url: "*"}}}}
  - never: {host: stranger, has: {spec: {consumerRef: {kind: Machine}}}}
  - never: {kind: Machine, name: installed, has: {status: {phase: Provisioning}}}
  - expect: {host: spare, has: {spec: {consumerRef: null}}}

  # Of the other two hosts, only one may be chosen.
  - apply: {kind: Machine, metadata: {name: second}, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - apply: {kind: Machine, metadata: {name: third}, spec: {image: {url: http://images.test/os-1.qcow2, checksum: http://images.test/os-1.sha256}}}
  - wait: {kind: Machine, name: second, has: {status: {phase: Running, host: spare}}}
  - wait: {kind: Machine, name: third, has: {status: {phase: Pending, conditions: [{reason: NoFreeHost}]}}}

  - patch: {host: worker-0, spec: {bmc: {address: "redfish://installed.test/redfish/v1/Systems/1", credentialsName: worker-0-bmc}}}
  - wait: {host: worker-0, status: {provisioning: {state: externally provisioned}, poweredOn: true}}
  - wait: {node: worker-0, state: active}
  - expect: {kind: Machine, name: installed, has: {status: {phase: Running}}}

  - delete: {kind: Machine, name: installed}
  - wait: {kind: Machine, name: installed, gone: true}
  - expect: {host: worker-0, has: {spec: {consumerRef: null, externallyProvisioned: true, online: true}}}
  - expect: {node: worker-0, verbs: [manage, adopt]}
  - expect: {server: worker-0, power: "on", image: http://images.test/by-hand.raw, counters: {wipes: 0, deploys: 0, power_offs: 0}}
