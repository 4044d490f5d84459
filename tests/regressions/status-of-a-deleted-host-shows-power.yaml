name: status-of-a-deleted-host-shows-power
description: A host that is refused for its carried state still shows the power of its server.
ironic: {timing: fast}
steps:
  - host: {name: worker-0, image: true}
  - settle: {until: {host: worker-0, state: inspecting}}
  - delete: {host: worker-0}
  - settle: {until: {host: worker-0, state: powering off before delete}}
  - put_back: {host: worker-0, with_status: true}
  - advance: 3h
  - expect: {host: worker-0, status: {poweredOn: true}}
