name: bmc-address-forms
description: Each form of BMC address reaches Ironic intact. A malformed one is an error, and its host can be deleted.
steps:
  - host: {name: redfish, spec: {bmc: {address: "redfish://[2001:db8::1]:8080/redfish/v1/Systems/1"}}}
  - host: {name: plain-http, spec: {bmc: {address: "Redfish+HTTP://[2001:db8::2]:8080/redfish/v1/Systems/1"}}}
  - host: {name: ipmi, spec: {bmc: {address: "ipmi://[2001:db8::1]:6230"}}}
  - host: {name: bare, spec: {bmc: {address: 192.0.2.1}, bootMACAddress: "02:00:5e:00:53:aa"}}
  - host: {name: bare-port, spec: {bmc: {address: "bmc.example:6230"}}}
  - host: {name: no-port, spec: {bmc: {address: "ipmi://[2001:db8::3]?cipher=3&privilegelevel=OPERATOR"}}}
  - host: {name: short, spec: {bmc: {address: "ipmi:rack-1.example."}}}
  - host: {name: no-system, spec: {bmc: {address: "redfish+https://rack-2.example/redfish/v1/"}}}
  - host: {name: brackets, spec: {bmc: {address: "<redfish://192.0.2.1/x>"}}}
  - host: {name: bad-name, spec: {bmc: {address: "ipmi://-bad.example"}}}
  - host: {name: bad-scheme, spec: {bmc: {address: "pigeon://192.0.2.1"}}}
  - settle: {}
  - expect: {kind: BareMetalHost, has: {status: {provisioning: {state: available}}}, count: 8}
  - expect: {node: redfish, has: {driver_info: {redfish_address: "https://[2001:db8::1]:8080", redfish_system_id: /redfish/v1/Systems/1}}}
  - expect: {node: plain-http, has: {driver: redfish, driver_info: {redfish_address: "http://[2001:db8::2]:8080"}}}
  - expect: {node: ipmi, has: {driver: ipmi, driver_info: {ipmi_address: "2001:db8::1", ipmi_port: "6230"}}}
  - expect: {node: bare, has: {driver: ipmi, driver_info: {ipmi_address: 192.0.2.1, ipmi_port: "623", ipmi_priv_level: ADMINISTRATOR}}}
  - expect: {node: bare-port, has: {driver: ipmi, driver_info: {ipmi_address: bmc.example, ipmi_port: "6230"}}}
  - expect: {node: no-port, has: {driver_info: {ipmi_address: "2001:db8::3", ipmi_port: "623", ipmi_priv_level: OPERATOR}}}
  - expect: {node: short, has: {driver: ipmi, driver_info: {ipmi_address: rack-1.example.}}, pyrite_only: true}
  - expect: {node: no-system, has: {driver_info: {redfish_address: "https://rack-2.example", redfish_system_id: null}}}
  - expect: {kind: BareMetalHost, has: {status: {errorType: registration error, errorMessage: spec.bmc.address*}}, count: 3}

  - mark: {}
  - patch: {host: bare, spec: {bootMACAddress: "02:00:5E:00:53:AA"}}
  - delete: {host: short}
  - delete: {host: brackets}
  - delete: {host: bad-name}
  - delete: {host: bad-scheme}
  - settle: {}
  - expect: {kind: BareMetalHost, at_most: 7}
  - expect: {host: bare, status: {provisioning: {state: available}, operationalStatus: OK}}
  - expect: {method: POST, at_most: 0}
  - expect: {method: PATCH, at_most: 0}
