name: image-url-redirects
description: Ironic overwrites the URL of the image with where it leads, and the deployment stands.
ironic: {image_redirects: [{from: "http://images.test/os-1.qcow2", to: "http://mirror.test/9.qcow2"}]}
steps:
  - host: {name: w, image: true}
  - never: {host: w, status: {operationalStatus: error}}
  - advance: 1h
  - expect: {server: w, image: "http://mirror.test/9.qcow2", counters: {wipes: 1, deploys: 1}}
