description: A node that is still at work keeps its server, though its host names another by now.
ironic: {timing: realistic}
steps:
  - host: {name: worker-0, image: true}
  - settle: {until: {node: worker-0, state: clean wait}}
  - host: {name: twin-of-worker-0, image: true, spec: {bmc: {address: "redfish-virtualmedia://bmc-0.test/redfish/v1/Systems/0"}}}
  - patch: {host: worker-0, spec: {bmc: {address: "redfish://spare.test/redfish/v1/Systems/0", credentialsName: worker-0-bmc}}}
  - expect: {kept: P12}
