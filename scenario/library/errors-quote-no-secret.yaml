name: errors-quote-no-secret
description: Ironic's text is shown as one line, without the logins and queries of its URLs.
steps:
  - never: {kind: Event, has: {message: "*hunter2*"}, pyrite_only: true}
  - never: {kind: BareMetalHost, has: {status: {errorMessage: "*hunter2*"}}, pyrite_only: true}
  - rule:
      when: {node: w, step: write_image}
      then: {fail: "no image\nat https://me:hunter2@images.test/os?sig=hunter2 so\u202egiving up"}
      times: 1
  - host: {name: w, image: true}
  - wait: {host: w, status: {errorType: provisioning error}}
  - expect: {host: w, status: {errorMessage: "*no image at https://*@images.test/os?* so giving up*"}, pyrite_only: true}
  - wait: {host: w, state: provisioned}
