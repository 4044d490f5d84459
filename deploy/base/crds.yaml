---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: baremetalhosts.metal3.io
spec:
  group: metal3.io
  names:
    kind: BareMetalHost
    listKind: BareMetalHostList
    plural: baremetalhosts
    shortNames:
    - bmh
    - bmhost
    singular: baremetalhost
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.operationalStatus
      name: Status
      priority: 1
      type: string
    - jsonPath: .status.provisioning.state
      name: State
      type: string
    - jsonPath: .spec.consumerRef.name
      name: Consumer
      type: string
    - jsonPath: .spec.bmc.address
      name: BMC
      priority: 1
      type: string
    - jsonPath: .spec.online
      name: Online
      type: string
    - jsonPath: .status.errorType
      name: Error
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A physical machine, and what should run on it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: How to reach a machine, and what should run on it.
            properties:
              architecture:
                description: The CPU family, such as `x86_64`. Inspection fills it in when it is empty.
                type: string
              automatedCleaningMode:
                default: metadata
                description: >-
                  Whether partition tables are erased before the first deployment and after each
                  one.
                enum:
                - metadata
                - disabled
                type: string
              bmc:
                description: The management controller. A host without one stays `unmanaged`.
                properties:
                  address:
                    description: >-
                      A URL whose scheme picks the driver, such as
                      `redfish://10.0.0.5/redfish/v1/Systems/1`.
                    type: string
                  credentialsName:
                    description: A Secret in the host's namespace with the keys `username` and `password`.
                    type: string
                  disableCertificateVerification:
                    description: Accept any TLS certificate from the controller.
                    type: boolean
                required:
                - address
                - credentialsName
                type: object
              bootMACAddress:
                description: The MAC of the NIC that boots from the network.
                pattern: "[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}"
                type: string
              bootMode:
                description: How the firmware boots; `UEFI` when unset.
                enum:
                - UEFI
                - UEFISecureBoot
                - legacy
                type: string
              consumerRef:
                description: Who has claimed the host. The operator only mentions it in events.
                properties:
                  apiVersion:
                    description: API version of the referent.
                    type: string
                  fieldPath:
                    description: "If referring to a piece of an object instead of an entire object, this string should contain a valid JSON/Go field access statement, such as desiredState.manifest.containers[2]. For example, if the object reference is to a container within a pod, this would take on a value like: \"spec.containers{name}\" (where \"name\" refers to the name of the container that triggered the event) or if no container name is specified \"spec.containers[2]\" (container with index 2 in this pod). This syntax is chosen only to have some well-defined way of referencing a part of an object."
                    type: string
                  kind:
                    description: "Kind of the referent. More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds"
                    type: string
                  name:
                    description: "Name of the referent. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names"
                    type: string
                  namespace:
                    description: "Namespace of the referent. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/namespaces/"
                    type: string
                  resourceVersion:
                    description: "Specific resourceVersion to which this reference is made, if any. More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#concurrency-control-and-consistency"
                    type: string
                  uid:
                    description: "UID of the referent. More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#uids"
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              customDeploy:
                description: Provisions with a step of the agent's own, with or without an image.
                properties:
                  method:
                    description: The name of the agent's deploy step.
                    type: string
                required:
                - method
                type: object
              description:
                description: Free text for people.
                type: string
              disablePowerOff:
                description: Never power the machine off; reboot it where that would be needed.
                type: boolean
              externallyProvisioned:
                description: "Something else installed the machine: manage its power and leave its disks alone."
                type: boolean
              firmware:
                description: Obsolete, and without effect. HostFirmwareSettings replaces it.
                properties:
                  simultaneousMultithreadingEnabled:
                    description: Several threads on each core.
                    enum:
                    - true
                    - false
                    type: boolean
                  sriovEnabled:
                    description: Virtual functions on PCI devices.
                    enum:
                    - true
                    - false
                    type: boolean
                  virtualizationEnabled:
                    description: The CPU's support for hypervisors.
                    enum:
                    - true
                    - false
                    type: boolean
                type: object
              hardwareProfile:
                description: "Obsolete: a named set of root device hints."
                type: string
              image:
                description: >-
                  What to install. Setting it provisions; removing it or changing its URL
                  deprovisions.
                properties:
                  checksum:
                    description: The image's digest, or the URL of a file that holds it.
                    type: string
                  checksumType:
                    description: The digest's algorithm. When unset or `auto`, Ironic works it out.
                    enum:
                    - md5
                    - sha256
                    - sha512
                    - auto
                    type: string
                  format:
                    description: The file's layout. A `live-iso` is booted and never written to disk.
                    enum:
                    - raw
                    - qcow2
                    - vdi
                    - vmdk
                    - live-iso
                    type: string
                  ociAuthSecretName:
                    description: A pull Secret for an `oci://` URL.
                    type: string
                  url:
                    description: Where the image is downloaded from.
                    type: string
                required:
                - url
                type: object
              inspectionMode:
                description: |-
                  How hardware is discovered: by booting the agent (as when unset), by asking the BMC
                  (`fast`), or not at all.
                enum:
                - disabled
                - agent
                - fast
                type: string
              metaData:
                description: A Secret with keys to add to the config drive's metadata.
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                  namespace:
                    description: Empty, or the host's own namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              networkData:
                description: A Secret with the config drive's network settings.
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                  namespace:
                    description: Empty, or the host's own namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              networkInterfaces:
                description: How NICs are cabled to switches. It has no effect on provisioning.
                items:
                  description: One NIC, given by either its name or its MAC.
                  properties:
                    hostNetworkAttachment:
                      description: The settings wanted on the switch's side.
                      properties:
                        name:
                          description: The attachment's name.
                          maxLength: 253
                          type: string
                        namespace:
                          description: The host's own namespace when empty.
                          maxLength: 63
                          type: string
                      type: object
                    macAddress:
                      description: The NIC's MAC.
                      pattern: ^[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}$
                      type: string
                    name:
                      description: The name that inspection reported.
                      pattern: ^[a-zA-Z0-9._-]+$
                      type: string
                    switchPort:
                      description: Where the cable ends, for switches that do not announce it.
                      properties:
                        portID:
                          description: The switch's name for the socket.
                          type: string
                        switchID:
                          description: The MAC of the switch's chassis.
                          pattern: ^[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}$
                          type: string
                      required:
                      - portID
                      - switchID
                      type: object
                  type: object
                type: array
              online:
                description: Whether the machine should be powered on. Provisioning waits for `true`.
                type: boolean
              preprovisioningNetworkDataName:
                description: >-
                  A Secret with network settings for the agent, and for the config drive if it
                  has none.
                type: string
              raid:
                description: The RAID volumes to build while the host is `preparing`.
                properties:
                  hardwareRAIDVolumes:
                    description: Volumes on a controller. Null keeps the present ones, and `[]` removes them.
                    items:
                      description: A volume that a RAID controller builds.
                      properties:
                        controller:
                          description: Which controller builds it.
                          type: string
                        level:
                          description: How data is spread over the disks.
                          enum:
                          - "0"
                          - "1"
                          - "2"
                          - "5"
                          - "6"
                          - 1+0
                          - 5+0
                          - 6+0
                          type: string
                        name:
                          description: A label, unique within the host.
                          maxLength: 64
                          type: string
                        numberOfPhysicalDisks:
                          description: How many disks to use; the fewest that the level allows when unset.
                          minimum: 1.0
                          type: integer
                        physicalDisks:
                          description: Which disks to use, as the controller names them.
                          items:
                            type: string
                          type: array
                        rotational:
                          description: Use only spinning disks (`true`) or only flash (`false`).
                          type: boolean
                        sizeGibibytes:
                          description: Its size; as large as possible when unset or zero.
                          minimum: 0.0
                          type: integer
                      required:
                      - level
                      type: object
                    nullable: true
                    type: array
                  softwareRAIDVolumes:
                    description: Volumes in software, the first of them a mirror.
                    items:
                      description: A volume that the agent builds in software.
                      properties:
                        level:
                          description: How data is spread over the disks.
                          enum:
                          - "0"
                          - "1"
                          - 1+0
                          type: string
                        physicalDisks:
                          description: Which disks to use; all of them when unset.
                          items:
                            description: Picks a disk. It must meet every hint that is given.
                            properties:
                              deviceName:
                                description: Its exact path, directly in `/dev/` or in `/dev/disk/by-path/`.
                                type: string
                              hctl:
                                description: Its exact SCSI address, such as `0:2:0:0`.
                                type: string
                              minSizeGigabytes:
                                description: The least size that will do.
                                minimum: 0.0
                                type: integer
                              model:
                                description: A part of its model name.
                                type: string
                              rotational:
                                description: "`true` for a spinning disk, `false` for flash."
                                type: boolean
                              serialNumber:
                                description: Its exact serial number.
                                type: string
                              vendor:
                                description: A part of its maker's name.
                                type: string
                              wwn:
                                description: Its exact World Wide Name.
                                type: string
                              wwnVendorExtension:
                                description: The exact suffix that its maker adds to the World Wide Name.
                                type: string
                              wwnWithExtension:
                                description: Its exact World Wide Name, suffix included.
                                type: string
                            type: object
                          minItems: 2
                          type: array
                        rootVolume:
                          default: false
                          description: The image goes on this volume.
                          type: boolean
                        sizeGibibytes:
                          description: Its size; as large as possible when unset or zero.
                          minimum: 0.0
                          type: integer
                      required:
                      - level
                      type: object
                    maxItems: 2
                    nullable: true
                    type: array
                type: object
              rootDeviceHints:
                description: Which disk receives the image.
                properties:
                  deviceName:
                    description: Its exact path, directly in `/dev/` or in `/dev/disk/by-path/`.
                    type: string
                  hctl:
                    description: Its exact SCSI address, such as `0:2:0:0`.
                    type: string
                  minSizeGigabytes:
                    description: The least size that will do.
                    minimum: 0.0
                    type: integer
                  model:
                    description: A part of its model name.
                    type: string
                  rotational:
                    description: "`true` for a spinning disk, `false` for flash."
                    type: boolean
                  serialNumber:
                    description: Its exact serial number.
                    type: string
                  vendor:
                    description: A part of its maker's name.
                    type: string
                  wwn:
                    description: Its exact World Wide Name.
                    type: string
                  wwnVendorExtension:
                    description: The exact suffix that its maker adds to the World Wide Name.
                    type: string
                  wwnWithExtension:
                    description: Its exact World Wide Name, suffix included.
                    type: string
                type: object
              taints:
                description: >-
                  Taints for the Kubernetes node that the machine may become. The operator
                  ignores them.
                items:
                  description: >-
                    The node this Taint is attached to has the "effect" on any pod that does not
                    tolerate the Taint.
                  properties:
                    effect:
                      description: >-
                        Required. The effect of the taint on pods that do not tolerate the taint. Valid
                        effects are NoSchedule, PreferNoSchedule and NoExecute.
                      type: string
                    key:
                      description: Required. The taint key to be applied to a node.
                      type: string
                    timeAdded:
                      description: TimeAdded represents the time at which the taint was added.
                      format: date-time
                      type: string
                    value:
                      description: The taint value corresponding to the taint key.
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                type: array
              userData:
                description: A Secret with the config drive's first-boot script or cloud-config.
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                  namespace:
                    description: Empty, or the host's own namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
            required:
            - online
            type: object
          status:
            description: What the operator has seen and done.
            properties:
              conditions:
                description: The status again, in the form that generic tools wait on.
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0.0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: >-
                        ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              errorCount:
                default: 0
                description: Failures since the last success. It sets the back-off.
                type: integer
              errorMessage:
                description: Why the last step failed, or empty.
                type: string
              errorType:
                description: Which step failed.
                enum:
                - provisioned registration error
                - registration error
                - inspection error
                - preparation error
                - provisioning error
                - power management error
                - servicing error
                type: string
              goodCredentials:
                description: The credentials that the BMC last accepted.
                properties:
                  credentials:
                    description: Which Secret.
                    properties:
                      name:
                        description: The Secret's name.
                        type: string
                      namespace:
                        description: Empty, or the host's own namespace.
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                  credentialsVersion:
                    description: Its `resourceVersion`.
                    type: string
                type: object
              hardware:
                description: What inspection found. HardwareData holds the same.
                properties:
                  cpu:
                    description: Its processors.
                    properties:
                      arch:
                        description: The family, such as `aarch64`.
                        type: string
                      clockMegahertz:
                        description: The clock rate.
                        format: double
                        type: number
                      count:
                        description: How many logical processors there are.
                        type: integer
                      flags:
                        description: The features that the kernel lists.
                        items:
                          type: string
                        type: array
                      model:
                        description: The maker's name for them.
                        type: string
                    type: object
                  firmware:
                    description: Its firmware.
                    properties:
                      bios:
                        description: The system firmware.
                        properties:
                          date:
                            description: When it was released.
                            type: string
                          vendor:
                            description: Who wrote it.
                            type: string
                          version:
                            description: Its version.
                            type: string
                        type: object
                    type: object
                  hostname:
                    description: The name that the agent had on the network.
                    type: string
                  nics:
                    description: Its network interfaces, with one entry for each address family in use.
                    items:
                      description: A network interface.
                      properties:
                        ip:
                          description: Its IPv4 or IPv6 address during inspection.
                          type: string
                        lldp:
                          description: What its switch announced.
                          properties:
                            portID:
                              description: The socket that the cable is in.
                              type: string
                            switchID:
                              description: The switch's chassis ID.
                              type: string
                            switchSystemName:
                              description: The switch's name.
                              type: string
                          type: object
                        mac:
                          description: Its MAC.
                          pattern: "[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}"
                          type: string
                        model:
                          description: Its PCI vendor and product IDs.
                          type: string
                        name:
                          description: The kernel's name for it.
                          type: string
                        pciAddress:
                          description: Its place on the PCI bus.
                          type: string
                        pxe:
                          description: Whether it boots from the network.
                          type: boolean
                        speedGbps:
                          description: Its link speed.
                          type: integer
                        vlanId:
                          description: The VLAN of untagged frames.
                          format: int32
                          maximum: 4094.0
                          minimum: 0.0
                          type: integer
                        vlans:
                          description: The VLANs that reach it.
                          items:
                            description: A VLAN that a switch announced.
                            properties:
                              id:
                                description: Its tag.
                                format: int32
                                maximum: 4094.0
                                minimum: 0.0
                                type: integer
                              name:
                                description: Its name on the switch.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                  ramMebibytes:
                    description: Its memory.
                    type: integer
                  storage:
                    description: Its disks.
                    items:
                      description: A disk, or a volume that looks like one.
                      properties:
                        alternateNames:
                          description: Every path that leads to it.
                          items:
                            type: string
                          type: array
                        hctl:
                          description: Its SCSI address.
                          type: string
                        model:
                          description: Its model name.
                          type: string
                        name:
                          description: Its path; the one in `/dev/disk/by-path/` if there is one.
                          type: string
                        rotational:
                          description: Whether it spins. `type` says more.
                          type: boolean
                        serialNumber:
                          description: Its serial number.
                          type: string
                        sizeBytes:
                          description: Its capacity.
                          format: int64
                          type: integer
                        type:
                          description: Its technology.
                          enum:
                          - HDD
                          - SSD
                          - NVME
                          type: string
                        vendor:
                          description: Its maker.
                          type: string
                        wwn:
                          description: Its World Wide Name.
                          type: string
                        wwnVendorExtension:
                          description: The suffix that its maker adds to the World Wide Name.
                          type: string
                        wwnWithExtension:
                          description: Its World Wide Name, suffix included.
                          type: string
                      type: object
                    type: array
                  systemVendor:
                    description: Who made it.
                    properties:
                      manufacturer:
                        description: Its maker.
                        type: string
                      productName:
                        description: Its model.
                        type: string
                      serialNumber:
                        description: Its serial number.
                        type: string
                    type: object
                type: object
              hardwareProfile:
                description: "Obsolete: the profile that supplied the root device hints."
                type: string
              lastAttemptedImage:
                description: The image that `provisioningFailCount` refers to.
                properties:
                  checksum:
                    description: The image's digest, or the URL of a file that holds it.
                    type: string
                  checksumType:
                    description: The digest's algorithm. When unset or `auto`, Ironic works it out.
                    enum:
                    - md5
                    - sha256
                    - sha512
                    - auto
                    type: string
                  format:
                    description: The file's layout. A `live-iso` is booted and never written to disk.
                    enum:
                    - raw
                    - qcow2
                    - vdi
                    - vmdk
                    - live-iso
                    type: string
                  ociAuthSecretName:
                    description: A pull Secret for an `oci://` URL.
                    type: string
                  url:
                    description: Where the image is downloaded from.
                    type: string
                required:
                - url
                type: object
              lastUpdated:
                description: When this status was written.
                format: date-time
                type: string
              operationHistory:
                description: When each long operation last ran.
                properties:
                  deprovision:
                    description: Tearing a deployment down.
                    properties:
                      end:
                        description: When it finished; unset while it runs.
                        format: date-time
                        nullable: true
                        type: string
                      start:
                        description: When it began.
                        format: date-time
                        nullable: true
                        type: string
                    type: object
                  inspect:
                    description: Discovering its hardware.
                    properties:
                      end:
                        description: When it finished; unset while it runs.
                        format: date-time
                        nullable: true
                        type: string
                      start:
                        description: When it began.
                        format: date-time
                        nullable: true
                        type: string
                    type: object
                  provision:
                    description: Deploying an image.
                    properties:
                      end:
                        description: When it finished; unset while it runs.
                        format: date-time
                        nullable: true
                        type: string
                      start:
                        description: When it began.
                        format: date-time
                        nullable: true
                        type: string
                    type: object
                  register:
                    description: Enrolling the host and checking its BMC.
                    properties:
                      end:
                        description: When it finished; unset while it runs.
                        format: date-time
                        nullable: true
                        type: string
                      start:
                        description: When it began.
                        format: date-time
                        nullable: true
                        type: string
                    type: object
                type: object
              operationalStatus:
                description: How the host is doing, whatever its state.
                enum:
                - ""
                - OK
                - discovered
                - error
                - delayed
                - detached
                - servicing
                type: string
              poweredOn:
                description: Whether the machine was on when last seen.
                type: boolean
              provisioning:
                description: The host's state, and the settings that were applied to it.
                properties:
                  ID:
                    description: The UUID of the host's node in Ironic.
                    type: string
                  bootMode:
                    description: The boot mode in force.
                    enum:
                    - UEFI
                    - UEFISecureBoot
                    - legacy
                    type: string
                  customDeploy:
                    description: The custom deployment that ran.
                    properties:
                      method:
                        description: The name of the agent's deploy step.
                        type: string
                    required:
                    - method
                    type: object
                  firmware:
                    description: The BIOS switches that were applied.
                    properties:
                      simultaneousMultithreadingEnabled:
                        description: Several threads on each core.
                        enum:
                        - true
                        - false
                        type: boolean
                      sriovEnabled:
                        description: Virtual functions on PCI devices.
                        enum:
                        - true
                        - false
                        type: boolean
                      virtualizationEnabled:
                        description: The CPU's support for hypervisors.
                        enum:
                        - true
                        - false
                        type: boolean
                    type: object
                  image:
                    description: The image that was deployed.
                    properties:
                      checksum:
                        description: The image's digest, or the URL of a file that holds it.
                        type: string
                      checksumType:
                        description: The digest's algorithm. When unset or `auto`, Ironic works it out.
                        enum:
                        - md5
                        - sha256
                        - sha512
                        - auto
                        type: string
                      format:
                        description: The file's layout. A `live-iso` is booted and never written to disk.
                        enum:
                        - raw
                        - qcow2
                        - vdi
                        - vmdk
                        - live-iso
                        type: string
                      ociAuthSecretName:
                        description: A pull Secret for an `oci://` URL.
                        type: string
                      url:
                        description: Where the image is downloaded from.
                        type: string
                    required:
                    - url
                    type: object
                  raid:
                    description: The RAID volumes that were built.
                    properties:
                      hardwareRAIDVolumes:
                        description: Volumes on a controller. Null keeps the present ones, and `[]` removes them.
                        items:
                          description: A volume that a RAID controller builds.
                          properties:
                            controller:
                              description: Which controller builds it.
                              type: string
                            level:
                              description: How data is spread over the disks.
                              enum:
                              - "0"
                              - "1"
                              - "2"
                              - "5"
                              - "6"
                              - 1+0
                              - 5+0
                              - 6+0
                              type: string
                            name:
                              description: A label, unique within the host.
                              maxLength: 64
                              type: string
                            numberOfPhysicalDisks:
                              description: How many disks to use; the fewest that the level allows when unset.
                              minimum: 1.0
                              type: integer
                            physicalDisks:
                              description: Which disks to use, as the controller names them.
                              items:
                                type: string
                              type: array
                            rotational:
                              description: Use only spinning disks (`true`) or only flash (`false`).
                              type: boolean
                            sizeGibibytes:
                              description: Its size; as large as possible when unset or zero.
                              minimum: 0.0
                              type: integer
                          required:
                          - level
                          type: object
                        nullable: true
                        type: array
                      softwareRAIDVolumes:
                        description: Volumes in software, the first of them a mirror.
                        items:
                          description: A volume that the agent builds in software.
                          properties:
                            level:
                              description: How data is spread over the disks.
                              enum:
                              - "0"
                              - "1"
                              - 1+0
                              type: string
                            physicalDisks:
                              description: Which disks to use; all of them when unset.
                              items:
                                description: Picks a disk. It must meet every hint that is given.
                                properties:
                                  deviceName:
                                    description: Its exact path, directly in `/dev/` or in `/dev/disk/by-path/`.
                                    type: string
                                  hctl:
                                    description: Its exact SCSI address, such as `0:2:0:0`.
                                    type: string
                                  minSizeGigabytes:
                                    description: The least size that will do.
                                    minimum: 0.0
                                    type: integer
                                  model:
                                    description: A part of its model name.
                                    type: string
                                  rotational:
                                    description: "`true` for a spinning disk, `false` for flash."
                                    type: boolean
                                  serialNumber:
                                    description: Its exact serial number.
                                    type: string
                                  vendor:
                                    description: A part of its maker's name.
                                    type: string
                                  wwn:
                                    description: Its exact World Wide Name.
                                    type: string
                                  wwnVendorExtension:
                                    description: The exact suffix that its maker adds to the World Wide Name.
                                    type: string
                                  wwnWithExtension:
                                    description: Its exact World Wide Name, suffix included.
                                    type: string
                                type: object
                              minItems: 2
                              type: array
                            rootVolume:
                              default: false
                              description: The image goes on this volume.
                              type: boolean
                            sizeGibibytes:
                              description: Its size; as large as possible when unset or zero.
                              minimum: 0.0
                              type: integer
                          required:
                          - level
                          type: object
                        maxItems: 2
                        nullable: true
                        type: array
                    type: object
                  rootDeviceHints:
                    description: The hints in force.
                    properties:
                      deviceName:
                        description: Its exact path, directly in `/dev/` or in `/dev/disk/by-path/`.
                        type: string
                      hctl:
                        description: Its exact SCSI address, such as `0:2:0:0`.
                        type: string
                      minSizeGigabytes:
                        description: The least size that will do.
                        minimum: 0.0
                        type: integer
                      model:
                        description: A part of its model name.
                        type: string
                      rotational:
                        description: "`true` for a spinning disk, `false` for flash."
                        type: boolean
                      serialNumber:
                        description: Its exact serial number.
                        type: string
                      vendor:
                        description: A part of its maker's name.
                        type: string
                      wwn:
                        description: Its exact World Wide Name.
                        type: string
                      wwnVendorExtension:
                        description: The exact suffix that its maker adds to the World Wide Name.
                        type: string
                      wwnWithExtension:
                        description: Its exact World Wide Name, suffix included.
                        type: string
                    type: object
                  state:
                    description: Where the host is in its life, from `registering` to `deleting`.
                    type: string
                required:
                - ID
                - state
                type: object
              provisioningFailCount:
                default: 0
                description: Failed deployments of one image, in a row.
                type: integer
              triedCredentials:
                description: The credentials that were last sent to Ironic.
                properties:
                  credentials:
                    description: Which Secret.
                    properties:
                      name:
                        description: The Secret's name.
                        type: string
                      namespace:
                        description: Empty, or the host's own namespace.
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                  credentialsVersion:
                    description: Its `resourceVersion`.
                    type: string
                type: object
            required:
            - errorCount
            - errorMessage
            - operationalStatus
            - poweredOn
            - provisioning
            - provisioningFailCount
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hardwaredata.metal3.io
spec:
  group: metal3.io
  names:
    kind: HardwareData
    listKind: HardwareDataList
    plural: hardwaredata
    shortNames:
    - hd
    singular: hardwaredata
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: What inspection found in the host of the same name.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Inspection results, kept in a spec so that they survive a move between clusters.
            properties:
              hardware:
                description: What inspection found.
                properties:
                  cpu:
                    description: Its processors.
                    properties:
                      arch:
                        description: The family, such as `aarch64`.
                        type: string
                      clockMegahertz:
                        description: The clock rate.
                        format: double
                        type: number
                      count:
                        description: How many logical processors there are.
                        type: integer
                      flags:
                        description: The features that the kernel lists.
                        items:
                          type: string
                        type: array
                      model:
                        description: The maker's name for them.
                        type: string
                    type: object
                  firmware:
                    description: Its firmware.
                    properties:
                      bios:
                        description: The system firmware.
                        properties:
                          date:
                            description: When it was released.
                            type: string
                          vendor:
                            description: Who wrote it.
                            type: string
                          version:
                            description: Its version.
                            type: string
                        type: object
                    type: object
                  hostname:
                    description: The name that the agent had on the network.
                    type: string
                  nics:
                    description: Its network interfaces, with one entry for each address family in use.
                    items:
                      description: A network interface.
                      properties:
                        ip:
                          description: Its IPv4 or IPv6 address during inspection.
                          type: string
                        lldp:
                          description: What its switch announced.
                          properties:
                            portID:
                              description: The socket that the cable is in.
                              type: string
                            switchID:
                              description: The switch's chassis ID.
                              type: string
                            switchSystemName:
                              description: The switch's name.
                              type: string
                          type: object
                        mac:
                          description: Its MAC.
                          pattern: "[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}"
                          type: string
                        model:
                          description: Its PCI vendor and product IDs.
                          type: string
                        name:
                          description: The kernel's name for it.
                          type: string
                        pciAddress:
                          description: Its place on the PCI bus.
                          type: string
                        pxe:
                          description: Whether it boots from the network.
                          type: boolean
                        speedGbps:
                          description: Its link speed.
                          type: integer
                        vlanId:
                          description: The VLAN of untagged frames.
                          format: int32
                          maximum: 4094.0
                          minimum: 0.0
                          type: integer
                        vlans:
                          description: The VLANs that reach it.
                          items:
                            description: A VLAN that a switch announced.
                            properties:
                              id:
                                description: Its tag.
                                format: int32
                                maximum: 4094.0
                                minimum: 0.0
                                type: integer
                              name:
                                description: Its name on the switch.
                                type: string
                            type: object
                          type: array
                      type: object
                    type: array
                  ramMebibytes:
                    description: Its memory.
                    type: integer
                  storage:
                    description: Its disks.
                    items:
                      description: A disk, or a volume that looks like one.
                      properties:
                        alternateNames:
                          description: Every path that leads to it.
                          items:
                            type: string
                          type: array
                        hctl:
                          description: Its SCSI address.
                          type: string
                        model:
                          description: Its model name.
                          type: string
                        name:
                          description: Its path; the one in `/dev/disk/by-path/` if there is one.
                          type: string
                        rotational:
                          description: Whether it spins. `type` says more.
                          type: boolean
                        serialNumber:
                          description: Its serial number.
                          type: string
                        sizeBytes:
                          description: Its capacity.
                          format: int64
                          type: integer
                        type:
                          description: Its technology.
                          enum:
                          - HDD
                          - SSD
                          - NVME
                          type: string
                        vendor:
                          description: Its maker.
                          type: string
                        wwn:
                          description: Its World Wide Name.
                          type: string
                        wwnVendorExtension:
                          description: The suffix that its maker adds to the World Wide Name.
                          type: string
                        wwnWithExtension:
                          description: Its World Wide Name, suffix included.
                          type: string
                      type: object
                    type: array
                  systemVendor:
                    description: Who made it.
                    properties:
                      manufacturer:
                        description: Its maker.
                        type: string
                      productName:
                        description: Its model.
                        type: string
                      serialNumber:
                        description: Its serial number.
                        type: string
                    type: object
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
