name: corrected-boot-mode-reaches-a-failing-inspection
description: The retry must not boot in the mode that failed.
steps:
  - rule: {name: no-agent, when: {node: w, state: inspect wait}, then: {fail: "timeout"}}
  - host: {name: w}
  - wait: {host: w, status: {errorType: inspection error}}
  - patch: {host: w, spec: {bootMode: legacy}}
  - advance: 2h
  - expect: {node: w, has: {properties: {capabilities: "*bios*"}}}
