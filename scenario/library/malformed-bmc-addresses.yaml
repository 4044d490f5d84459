name: malformed-bmc-addresses
description: The error for a malformed BMC address names the bad part and quotes no password, and Ironic gets no node.
steps:
  - never: {method: POST, path: /v1/nodes}
  - never: {kind: Event, has: {message: "*hunter2*"}, pyrite_only: true}
  - host: {name: ipmi-over-http, spec: {bmc: {address: "ipmi+http://bmc.test"}}}
  - host: {name: redfish-over-ftp, spec: {bmc: {address: "redfish+ftp://bmc.test"}}}
  - host: {name: no-host, spec: {bmc: {address: "redfish:///redfish/v1"}}}
  - host: {name: two-dots, spec: {bmc: {address: "ipmi://bmc..test"}}}
  - host: {name: last-hyphen, spec: {bmc: {address: "ipmi://bmc-.test"}}}
  - host: {name: underscore, spec: {bmc: {address: "ipmi://my_bmc.test"}}}
  - host: {name: no-brackets, spec: {bmc: {address: "redfish://2001:db8::1/redfish/v1"}}}
  - host: {name: not-ipv6, spec: {bmc: {address: "redfish://[bmc.test]/redfish/v1"}}}
  - host: {name: port-zero, spec: {bmc: {address: "ipmi://bmc.test:0"}}}
  - host: {name: port-too-high, spec: {bmc: {address: "ipmi://bmc.test:70000"}}}
  - host: {name: login, spec: {bmc: {address: "redfish://admin:hunter2@bmc.test"}}}
  - settle: {}
  - expect: {kind: BareMetalHost, has: {status: {errorType: registration error}}, count: 11, pyrite_only: true}
  - expect: {kind: BareMetalHost, has: {status: {errorMessage: "*its scheme*"}}, count: 2, pyrite_only: true}
  - expect: {kind: BareMetalHost, has: {status: {errorMessage: "*its host*"}}, count: 6, pyrite_only: true}
  - expect: {kind: BareMetalHost, has: {status: {errorMessage: "*its port*"}}, count: 2, pyrite_only: true}
  - expect: {host: login, status: {errorMessage: "*password*"}, pyrite_only: true}

  - delete: {host: no-host}
  - delete: {host: two-dots}
  - delete: {host: last-hyphen}
  - delete: {host: underscore}
  - delete: {host: no-brackets}
  - delete: {host: not-ipv6}
  - delete: {host: port-zero}
  - delete: {host: port-too-high}
  - delete: {host: login}
  - wait: {kind: BareMetalHost, at_most: 2}
