name: after
description: What becomes of the hosts of before.yaml. The verbs are those that are sent from here on.
operator: {provisioning_limit: 40}
steps:
  - mark: {}
  - never: {kind: BareMetalHost, has: {status: {conditions: [{type: InDoubt}]}}}
  - patch: {kind: Secret, metadata: {name: servicing-owed-bmc}, stringData: {username: admin}}
  - settle: {}
  - expect: {host: unmanaged, status: {provisioning: {state: unmanaged}}}
  - expect: {host: registering, status: {operationalStatus: OK, provisioning: {state: available}}}
  - expect: {node: registering, verbs: [inspect]}
  - expect: {host: inspecting, status: {operationalStatus: OK, provisioning: {state: available}}}
  - expect: {node: inspecting, verbs: []}
  - expect: {host: preparing, status: {operationalStatus: OK, provisioning: {state: available}}}
  - expect: {node: preparing, verbs: []}
  - expect: {host: available, status: {operationalStatus: OK, provisioning: {state: available}}}
  - expect: {node: available, verbs: []}
  # A cleaning may be on its way to these two, so they get new nodes.
  - expect: {host: change-requested, status: {operationalStatus: OK, provisioning: {state: available}}}
  - expect: {node: change-requested, verbs: [manage, clean]}
  - expect: {host: software-raid-failed, status: {operationalStatus: OK, provisioning: {state: available}}}
  - expect: {node: software-raid-failed, verbs: [manage, clean]}
  - expect: {host: deploy-due, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: deploy-due, verbs: [active]}
  - expect: {host: writing, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: writing, verbs: []}
  - expect: {host: deploy-failed, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: deploy-failed, verbs: [deleted, active]}
  - expect: {host: provisioned, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: provisioned, verbs: []}
  - expect: {host: rebooted, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: rebooted, verbs: []}
  - expect: {host: held-off, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: held-off, verbs: []}
  - expect: {host: servicing, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: servicing, verbs: []}
  - expect: {host: external, status: {operationalStatus: OK, provisioning: {state: externally provisioned}}}
  - expect: {node: external, verbs: []}
  - expect: {host: servicing-owed, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: servicing-owed, verbs: [service]}
  - expect: {host: adopting, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: adopting, verbs: [adopt]}
  - expect: {host: erasing, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: erasing, verbs: [active]}
  # So does this one before it is deployed again, with no second erase.
  - expect: {host: undeploy-due, status: {operationalStatus: OK, provisioning: {state: provisioned}}}
  - expect: {node: undeploy-due, verbs: [deleted, manage, provide, active]}
  - expect: {server: undeploy-due, counters: {wipes: 2, deploys: 2}}
  - expect: {node: rebooted, method: PUT, at_most: 0}
  - expect: {server: held-off, power: "off"}
  - expect: {server: servicing-owed, has: {firmware: {bmc: "2.00"}}}
  - expect: {host: detached, status: {operationalStatus: detached}}
  - expect: {node: detached, verbs: []}
  - expect: {host: interrupted, status: {operationalStatus: detached, conditions: [{type: Interrupted, message: "*interrupted the deployment*"}]}}
  - expect: {host: interrupting, event: OperationInterrupted, status: {operationalStatus: detached}}
  - expect: {node: interrupting, verbs: [abort]}
  - expect: {host: powering-off, gone: true}
  - expect: {server: powering-off, power: "off"}
  - expect: {host: deleting, gone: true}

  # Their nodes bear no mark of a deployment, and can be given another image all the same.
  - patch: {host: provisioned, spec: {image: {url: "http://images.test/os-2.qcow2"}}}
  - wait: {server: provisioned, image: "http://images.test/os-2.qcow2"}
