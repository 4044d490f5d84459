name: back-off-from-a-clock-that-was-ahead
description: The last operator dated the error three days from now.
steps:
  - clock: {ahead: 72h}
  - rule: {when: {state: verifying}, then: {fail: no answer}, times: 1}
  - host: {name: w, image: true}
  - wait: {host: w, status: {errorType: registration error}}
  - clock: {ahead: 0s}
  - advance: 1h
  - expect: {host: w, state: provisioned}
