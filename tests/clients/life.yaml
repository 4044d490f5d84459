- name: Take a node through its whole life
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/openstack.cloud.openstack: {cloud: pyrite, timeout: 120}
  vars:
    servers_url: "{{ simulator }}/admin/servers?node=worker"
    server: "{{ (lookup('url', servers_url, split_lines=false) | from_json).servers[0] }}"
    node: "{{ lookup('url', simulator ~ '/admin/nodes/worker', split_lines=false) | from_json }}"
  tasks:
    - name: Enroll, manage, clean and provide
      openstack.cloud.baremetal_node: &worker
        name: worker
        driver: redfish
        driver_info: "{{ driver_info }}"
        nics: [{mac: "{{ macs[0] }}"}]
      register: enrolled
    - assert:
        that:
          - enrolled.node.provision_state == 'available'
          - enrolled.node.driver_info.redfish_password == '******'
          - server.counters.wipes == 1

    - name: Inspect
      openstack.cloud.baremetal_inspect: {mac: "{{ macs[0] }}"}
      register: inspected
    - name: Change the port that inspection found
      openstack.cloud.baremetal_port: {node: worker, address: "{{ macs[1] }}", extra: {rack: r1}}
      register: found
    - name: List every node, page by page
      openstack.cloud.baremetal_node_info: {}
      register: listed
    - assert:
        that:
          - inspected.node.properties.cpu_arch == 'aarch64'
          - found.port.extra.rack == 'r1' and found.port.updated_at is not none
          - listed.nodes | map(attribute='name') == ['node-0', 'node-1', 'node-2', 'node-3', 'worker']

    - name: Give another node the same MAC
      openstack.cloud.baremetal_node:
        {name: twin, driver: fake-hardware, driver_info: {}, nics: [{mac: "{{ macs[0] }}"}]}
      register: duplicate
      ignore_errors: true
    - name: Deploy a node that does not exist
      openstack.cloud.baremetal_node_action: {name: absent, instance_info: "{{ image }}"}
      register: missing
      ignore_errors: true
    - name: Deploy onto a disk that a rule fills once
      openstack.cloud.baremetal_node_action: &deploy
        name: worker
        instance_info: "{{ image }}"
        config_drive: "{{ config_drive }}"
      register: broken
      ignore_errors: true
    - assert:
        that:
          - duplicate is failed and '409' in duplicate.msg
          - missing is failed and 'absent' in missing.msg
          - broken is failed and 'disk full' in broken.msg
          - server.image is none

    - name: Deploy again
      openstack.cloud.baremetal_node_action: *deploy
    - assert:
        that:
          - server.image == image.image_source
          - server.config_drive == config_drive
          - server.booted_from == 'disk'

    - name: Power off
      openstack.cloud.baremetal_node_action: {name: worker, state: "off", power: "off"}
    - name: Begin maintenance, once the power is off
      vars:
        powered_off: "{{ simulator }}/admin/wait?node=worker&power=off&unlocked=true"
      when: lookup('url', powered_off) | length > 0
      openstack.cloud.baremetal_node_action:
        {name: worker, state: maintenance, maintenance_reason: new fans}
    - assert:
        that: [server.power == 'off', node.maintenance_reason == 'new fans']
    - name: End maintenance
      openstack.cloud.baremetal_node_action: {name: worker, state: "on", maintenance: false}

    - name: Undeploy
      openstack.cloud.baremetal_node_action: {name: worker, state: absent}
    - assert:
        that: [node.provision_state == 'available', not node.maintenance]
    - name: Delete
      openstack.cloud.baremetal_node: {<<: *worker, state: absent}
