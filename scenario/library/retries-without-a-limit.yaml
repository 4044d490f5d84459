name: retries-without-a-limit
description: With the retry limit at 0, an image is tried for as long as it takes.
operator: {max_provisioning_retries: 0}
steps:
  - rule: {when: {step: write_image}, then: {fail: disk full}, times: 7}
  - host: {name: worker-0, image: true}
  - wait: {host: worker-0, status: {provisioningFailCount: 7}}
  - wait: {host: worker-0, status: {provisioning: {state: provisioned}, provisioningFailCount: 0}}
