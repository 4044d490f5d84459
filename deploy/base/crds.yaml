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
                description: >-
                  Who has claimed the host. HostClaims and Machines set it, and take no host that
                  has one.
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hostfirmwaresettings.metal3.io
spec:
  group: metal3.io
  names:
    kind: HostFirmwareSettings
    listKind: HostFirmwareSettingsList
    plural: hostfirmwaresettings
    shortNames:
    - hfs
    singular: hostfirmwaresettings
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The BIOS settings of the host of the same name.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The BIOS settings to change.
            properties:
              settings:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  x-kubernetes-int-or-string: true
                description: Wanted values by name. A setting that is not listed stays as it is.
                type: object
            required:
            - settings
            type: object
          status:
            description: The BIOS settings that the machine has.
            properties:
              conditions:
                description: "`ChangeDetected`: the spec differs from these values. `Valid`: the schema allows the spec."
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastUpdated:
                description: When this status was written.
                format: date-time
                type: string
              schema:
                description: The FirmwareSchema that says which values are allowed.
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                required:
                - name
                - namespace
                type: object
              settings:
                additionalProperties:
                  type: string
                description: Present values by name, without passwords.
                type: object
            required:
            - settings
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
  name: firmwareschemas.metal3.io
spec:
  group: metal3.io
  names:
    kind: FirmwareSchema
    listKind: FirmwareSchemaList
    plural: firmwareschemas
    singular: firmwareschema
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The limits of BIOS settings, shared by hosts of one model.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The BIOS settings that one model of machine offers.
            properties:
              hardwareModel:
                description: The model.
                type: string
              hardwareVendor:
                description: Its maker.
                type: string
              schema:
                additionalProperties:
                  description: The values that one setting accepts.
                  properties:
                    allowable_values:
                      description: The choices of an `Enumeration`.
                      items:
                        type: string
                      type: array
                    attribute_type:
                      description: The kind of value. When unset, any value passes.
                      enum:
                      - Enumeration
                      - String
                      - Integer
                      - Boolean
                      - Password
                      type: string
                    lower_bound:
                      description: The smallest `Integer`.
                      type: integer
                    max_length:
                      description: The length of the longest `String`.
                      type: integer
                    min_length:
                      description: The length of the shortest `String`.
                      type: integer
                    read_only:
                      description: Whether the setting only reports.
                      type: boolean
                    unique:
                      description: Whether the value belongs to one machine, as a serial number does.
                      type: boolean
                    upper_bound:
                      description: The largest `Integer`.
                      type: integer
                  type: object
                description: The limits of each setting, by name.
                type: object
            required:
            - schema
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hostfirmwarecomponents.metal3.io
spec:
  group: metal3.io
  names:
    kind: HostFirmwareComponents
    listKind: HostFirmwareComponentsList
    plural: hostfirmwarecomponents
    singular: hostfirmwarecomponents
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The firmware of the host of the same name.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The firmware images to flash.
            properties:
              updates:
                description: One image for each component to update.
                items:
                  description: An image for one component.
                  properties:
                    component:
                      description: "`bios`, `bmc`, or `nic:` and the ID of an adapter."
                      type: string
                    url:
                      description: Where the image is downloaded from.
                      type: string
                  required:
                  - component
                  - url
                  type: object
                type: array
            required:
            - updates
            type: object
          status:
            description: The firmware that the machine runs.
            properties:
              components:
                description: The versions of each component.
                items:
                  description: The versions that one component has had.
                  properties:
                    component:
                      description: Its name.
                      type: string
                    currentVersion:
                      description: The version that it runs.
                      type: string
                    initialVersion:
                      description: The version that Ironic first saw.
                      type: string
                    lastVersionFlashed:
                      description: The version that Ironic last wrote.
                      type: string
                    updatedAt:
                      description: When Ironic last saw it change.
                      format: date-time
                      type: string
                  required:
                  - component
                  - initialVersion
                  type: object
                type: array
              conditions:
                description: "`ChangeDetected`: the spec has images not yet flashed. `Valid`: its components exist."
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastUpdated:
                description: When this status was written.
                format: date-time
                type: string
              updates:
                description: The images that were last flashed.
                items:
                  description: An image for one component.
                  properties:
                    component:
                      description: "`bios`, `bmc`, or `nic:` and the ID of an adapter."
                      type: string
                    url:
                      description: Where the image is downloaded from.
                      type: string
                  required:
                  - component
                  - url
                  type: object
                type: array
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
  name: hostupdatepolicies.metal3.io
spec:
  group: metal3.io
  names:
    kind: HostUpdatePolicy
    listKind: HostUpdatePolicyList
    plural: hostupdatepolicies
    singular: hostupdatepolicy
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Lets the host of the same name change firmware while it is in use.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: >-
              When firmware changes are applied. With `onReboot`, a provisioned host gets
              them too.
            properties:
              firmwareSettings:
                description: For HostFirmwareSettings.
                enum:
                - onPreparing
                - onReboot
                type: string
              firmwareUpdates:
                description: For HostFirmwareComponents.
                enum:
                - onPreparing
                - onReboot
                type: string
            type: object
          status:
            description: Nothing is reported.
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: preprovisioningimages.metal3.io
spec:
  group: metal3.io
  names:
    kind: PreprovisioningImage
    listKind: PreprovisioningImageList
    plural: preprovisioningimages
    shortNames:
    - ppimg
    singular: preprovisioningimage
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=='Ready')].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=='Ready')].reason
      name: Reason
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: The agent image for the host of the same name.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The agent image that a host needs.
            properties:
              acceptFormats:
                description: The formats that the host can boot, best first.
                items:
                  enum:
                  - iso
                  - initrd
                  type: string
                type: array
              architecture:
                description: The CPU family to build for.
                type: string
              networkDataName:
                description: A Secret in this namespace with network settings to build in.
                type: string
            type: object
          status:
            description: The image that was built.
            properties:
              architecture:
                description: The CPU family that it was built for.
                type: string
              conditions:
                description: "`Ready`: the image can be booted. `Error`: it could not be built."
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              extraKernelParams:
                description: Arguments to add to the kernel of an `initrd`.
                type: string
              format:
                description: What `imageUrl` leads to.
                enum:
                - iso
                - initrd
                type: string
              imageUrl:
                description: Where the image is downloaded from.
                type: string
              kernelUrl:
                description: The kernel that goes with an `initrd`.
                type: string
              networkData:
                description: The network settings that it holds.
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                  version:
                    description: Its `resourceVersion`.
                    type: string
                type: object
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
  name: dataimages.metal3.io
spec:
  group: metal3.io
  names:
    kind: DataImage
    listKind: DataImageList
    plural: dataimages
    singular: dataimage
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A disc for the virtual drive of the host of the same name.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The disc to attach.
            properties:
              url:
                description: Where the BMC downloads it from.
                type: string
            required:
            - url
            type: object
          status:
            description: What is attached.
            properties:
              attachedImage:
                description: The disc in the drive.
                properties:
                  url:
                    description: Where it came from; empty if there is none.
                    type: string
                required:
                - url
                type: object
              error:
                description: Why attaching or detaching fails.
                properties:
                  count:
                    description: How many there have been.
                    type: integer
                  message:
                    description: The cause of the last one.
                    type: string
                required:
                - count
                - message
                type: object
              lastReconciled:
                description: When this status was written.
                format: date-time
                type: string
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
  name: bmceventsubscriptions.metal3.io
spec:
  group: metal3.io
  names:
    kind: BMCEventSubscription
    listKind: BMCEventSubscriptionList
    plural: bmceventsubscriptions
    shortNames:
    - bes
    - bmcevent
    singular: bmceventsubscription
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.error
      name: Error
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A request that a host's BMC post its events to a URL.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Which BMC should send its events, and where. It cannot be changed later.
            properties:
              context:
                description: Text that the BMC repeats in each event.
                type: string
              destination:
                description: The URL that events are posted to.
                type: string
              hostName:
                description: A BareMetalHost in this namespace.
                type: string
              httpHeadersRef:
                description: A Secret whose keys and values become headers of each post.
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                  namespace:
                    description: Empty, or the host's own namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
            type: object
          status:
            description: What the BMC answered.
            properties:
              error:
                description: Why there is no subscription.
                type: string
              subscriptionID:
                description: The BMC's name for the subscription.
                type: string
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
  name: hostclaims.metal3.io
spec:
  group: metal3.io
  names:
    kind: HostClaim
    listKind: HostClaimList
    plural: hostclaims
    singular: hostclaim
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A request for a host, which may be in another namespace.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Which hosts will do, and what should run on the one that is chosen.
            properties:
              consumerRef:
                description: Who uses the claim.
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
                description: A step of the agent's own to provision with.
                properties:
                  method:
                    description: The name of the agent's deploy step.
                    type: string
                required:
                - method
                type: object
              failureDomain:
                description: Prefer hosts whose failure-domain label has this value.
                type: string
              hostSelector:
                description: What a host must match.
                properties:
                  inNamespace:
                    description: Look in this namespace only.
                    type: string
                  matchExpressions:
                    description: Tests of its labels.
                    items:
                      description: A test of one label.
                      properties:
                        key:
                          description: The label's name.
                          type: string
                        operator:
                          description: One of `in`, `notin`, `=`, `==`, `!=`, `exists` and `!`.
                          type: string
                        values:
                          description: What the label's value is compared with.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      - values
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that it has, with these values.
                    type: object
                type: object
              image:
                description: What to install.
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
              poweredOn:
                description: Whether the machine should be on.
                type: boolean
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
            - poweredOn
            type: object
          status:
            description: The host that the claim holds.
            properties:
              bareMetalHost:
                description: The host.
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                required:
                - name
                - namespace
                type: object
              conditions:
                description: "`Associated`: the claim holds a host. `Ready` sums the others up."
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
                type: array
              hardwareData:
                description: The host's HardwareData.
                properties:
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                required:
                - name
                - namespace
                type: object
              lastUpdated:
                description: When this status was written.
                format: date-time
                type: string
              poweredOn:
                description: Whether the machine was on when last seen.
                type: boolean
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
  name: hostdeploypolicies.metal3.io
spec:
  group: metal3.io
  names:
    kind: HostDeployPolicy
    listKind: HostDeployPolicyList
    plural: hostdeploypolicies
    singular: hostdeploypolicy
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Opens a namespace's hosts to claims.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Who may claim the hosts of the policy's namespace.
            properties:
              hostClaimNamespaces:
                description: The namespaces whose claims are admitted; none when unset.
                properties:
                  hasLabels:
                    description: Labels that it has.
                    items:
                      description: A label.
                      properties:
                        name:
                          description: Its name.
                          type: string
                        value:
                          description: Its value; any when empty.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  nameMatches:
                    description: A regular expression that is found in its name.
                    type: string
                  names:
                    description: A list that has its name. An empty list admits none.
                    items:
                      type: string
                    type: array
                type: object
            type: object
          status:
            description: Nothing is reported.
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
  name: baremetalswitches.metal3.io
spec:
  group: metal3.io
  names:
    kind: BareMetalSwitch
    listKind: BareMetalSwitchList
    plural: baremetalswitches
    shortNames:
    - bms
    singular: baremetalswitch
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.driver
      name: Driver
      type: string
    - jsonPath: .spec.deviceType
      name: Device Type
      type: string
    - jsonPath: .spec.address
      name: Address
      type: string
    - jsonPath: .status.conditions[?(@.type=="Valid")].status
      name: Valid
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A switch that Ironic's networking service may configure.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: How Ironic logs in to a switch.
            properties:
              address:
                description: Its management address or host name.
                type: string
              credentials:
                description: |-
                  A Secret with `username`, either `password` or `ssh-privatekey`, and perhaps
                  `admin-password`.
                properties:
                  name:
                    description: The Secret's name.
                    type: string
                  namespace:
                    description: Empty, or the host's own namespace.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              deviceType:
                description: The driver's name for the model, such as `netmiko_cisco_ios`.
                type: string
              disableCertificateVerification:
                description: Accept any TLS certificate from the switch.
                type: boolean
              driver:
                default: generic-switch
                description: What Ironic drives it with.
                enum:
                - generic-switch
                type: string
              macAddress:
                description: The MAC of its chassis, by which ports refer to it.
                pattern: ^[0-9a-fA-F]{2}(:[0-9a-fA-F]{2}){5}$
                type: string
              port:
                description: The TCP port to log in at; the driver's usual one when unset.
                format: int32
                maximum: 65535.0
                minimum: 1.0
                type: integer
            required:
            - address
            - deviceType
            - macAddress
            type: object
          status:
            description: Whether the switch was handed to Ironic.
            properties:
              conditions:
                description: "`Valid`: the switch is in the configuration file."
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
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
  name: hostnetworkattachments.metal3.io
spec:
  group: metal3.io
  names:
    kind: HostNetworkAttachment
    listKind: HostNetworkAttachmentList
    plural: hostnetworkattachments
    singular: hostnetworkattachment
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.mode
      name: Mode
      type: string
    - jsonPath: .spec.nativeVLAN
      name: Native VLAN
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Port settings that hosts' interfaces refer to.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The VLANs and frame size of a switch port.
            properties:
              allowedVLANs:
                description: >-
                  The tagged VLANs, each a number or a range such as `100-199`. Not for `access`
                  ports.
                items:
                  pattern: ^\d+(-\d+)?$
                  type: string
                type: array
              mode:
                default: access
                description: Whether the port carries one VLAN, or tagged ones as well.
                enum:
                - access
                - trunk
                - hybrid
                type: string
              mtu:
                description: The largest packet, in bytes.
                maximum: 9216.0
                minimum: 68.0
                type: integer
              nativeVLAN:
                description: The VLAN of untagged frames.
                maximum: 4094.0
                minimum: 1.0
                type: integer
            required:
            - mode
            - nativeVLAN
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
  name: machines.pyrite.dev
spec:
  group: pyrite.dev
  names:
    categories:
    - pyrite
    kind: Machine
    listKind: MachineList
    plural: machines
    singular: machine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.host
      name: Host
      type: string
    - jsonPath: .status.addresses[0].address
      name: Address
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.image.url
      name: Image
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: One host of the namespace, with an image on it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Which hosts will do, and what should run on the one that is chosen.
            properties:
              hostSelector:
                description: >-
                  What a host's labels must match. Any host in the namespace will do when it is
                  empty.
                properties:
                  matchExpressions:
                    description: Tests of single labels.
                    items:
                      description: A test of one label.
                      properties:
                        key:
                          description: The label's name.
                          type: string
                        operator:
                          description: "`In`, `NotIn`, `Exists` or `DoesNotExist`. The operators of a HostClaim work too."
                          type: string
                        values:
                          description: What the label's value is compared with.
                          items:
                            type: string
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that must be there, with these values.
                    type: object
                type: object
              image:
                description: What to install. Only a Machine whose host runs already can do without.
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
            type: object
          status:
            description: The Machine's host, and how far it has got.
            properties:
              addresses:
                description: What inspection found on the host.
                items:
                  description: A way to reach a Machine.
                  properties:
                    address:
                      description: An IP address or a name.
                      type: string
                    type:
                      description: "`InternalIP` or `Hostname`."
                      type: string
                  required:
                  - address
                  - type
                  type: object
                type: array
              conditions:
                description: "`Ready`: the Machine is running. Its reason and message say what it waits for."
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              host:
                description: The host that it has, or has lost.
                type: string
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
              phase:
                description: Where the Machine is in its life.
                enum:
                - Pending
                - Provisioning
                - Running
                - Deleting
                - Failed
                type: string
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
  name: machinesets.pyrite.dev
spec:
  group: pyrite.dev
  names:
    categories:
    - pyrite
    kind: MachineSet
    listKind: MachineSetList
    plural: machinesets
    singular: machineset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: Desired
      type: integer
    - jsonPath: .status.replicas
      name: Current
      type: integer
    - jsonPath: .status.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .metadata.annotations.pyrite\.dev/revision
      name: Revision
      type: string
    - jsonPath: .spec.template.spec.image.url
      name: Image
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A number of Machines of one template.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: How many Machines to keep, and of what.
            properties:
              replicas:
                default: 1
                description: How many Machines to keep. Those that are being deleted still count.
                format: int32
                minimum: 0.0
                type: integer
              template:
                description: What new Machines are made from. A change leaves those that exist alone.
                properties:
                  metadata:
                    description: The Machine's labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Its annotations.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Its labels.
                        type: object
                    type: object
                  spec:
                    description: The Machine's spec.
                    properties:
                      hostSelector:
                        description: >-
                          What a host's labels must match. Any host in the namespace will do when it is
                          empty.
                        properties:
                          matchExpressions:
                            description: Tests of single labels.
                            items:
                              description: A test of one label.
                              properties:
                                key:
                                  description: The label's name.
                                  type: string
                                operator:
                                  description: "`In`, `NotIn`, `Exists` or `DoesNotExist`. The operators of a HostClaim work too."
                                  type: string
                                values:
                                  description: What the label's value is compared with.
                                  items:
                                    type: string
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that must be there, with these values.
                            type: object
                        type: object
                      image:
                        description: What to install. Only a Machine whose host runs already can do without.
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
                    - image
                    type: object
                required:
                - spec
                type: object
            required:
            - template
            type: object
          status:
            description: How many Machines the set has.
            properties:
              conditions:
                description: "`Ready`: it has as many Machines as it should, and all are running."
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              creationDisabled:
                description: The set has taken note of the annotation that stops it from creating Machines.
                type: boolean
              lastSerial:
                description: The highest number in a Machine's name so far.
                format: int64
                type: integer
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
              readyReplicas:
                description: Its Machines that are running.
                format: int32
                type: integer
              replicas:
                description: All its Machines, with those that are being deleted.
                format: int32
                type: integer
              selector:
                description: A label selector for its Machines.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinedeployments.pyrite.dev
spec:
  group: pyrite.dev
  names:
    categories:
    - pyrite
    kind: MachineDeployment
    listKind: MachineDeploymentList
    plural: machinedeployments
    singular: machinedeployment
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: Desired
      type: integer
    - jsonPath: .status.replicas
      name: Current
      type: integer
    - jsonPath: .status.readyReplicas
      name: Ready
      type: integer
    - jsonPath: .status.updatedReplicas
      name: Updated
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Progressing")].reason
      name: Progress
      type: string
    - jsonPath: .spec.template.spec.image.url
      name: Image
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: A number of Machines that roll from one template to the next.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: How many Machines to keep, of what, and how to replace them when that changes.
            properties:
              paused:
                description: Stops a rollout where it is. Scaling still works.
                type: boolean
              replicas:
                default: 1
                description: How many Machines to keep.
                format: int32
                minimum: 0.0
                type: integer
              revisionHistoryLimit:
                description: How many empty sets of earlier templates to keep; 10 when unset.
                format: int32
                minimum: 0.0
                type: integer
              strategy:
                description: How Machines of an earlier template are replaced.
                properties:
                  rollingUpdate:
                    description: The bounds of a `RollingUpdate`.
                    properties:
                      maxSurge:
                        anyOf:
                        - type: integer
                        - type: string
                        description: How many Machines there may be beyond `replicas`, rounded up; 1 when unset.
                        minimum: 0.0
                        pattern: ^[0-9]+%$
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        anyOf:
                        - type: integer
                        - type: string
                        description: How many fewer than `replicas` may be running, rounded down; 0 when unset.
                        minimum: 0.0
                        pattern: ^[0-9]+%$
                        x-kubernetes-int-or-string: true
                    type: object
                  type:
                    description: "`RollingUpdate`, as when unset, replaces them by itself. `OnDelete` waits for you to delete each."
                    enum:
                    - RollingUpdate
                    - OnDelete
                    type: string
                type: object
              template:
                description: What Machines are made from. Any change of its meaning starts a rollout.
                properties:
                  metadata:
                    description: The Machine's labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Its annotations.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Its labels.
                        type: object
                    type: object
                  spec:
                    description: The Machine's spec.
                    properties:
                      hostSelector:
                        description: >-
                          What a host's labels must match. Any host in the namespace will do when it is
                          empty.
                        properties:
                          matchExpressions:
                            description: Tests of single labels.
                            items:
                              description: A test of one label.
                              properties:
                                key:
                                  description: The label's name.
                                  type: string
                                operator:
                                  description: "`In`, `NotIn`, `Exists` or `DoesNotExist`. The operators of a HostClaim work too."
                                  type: string
                                values:
                                  description: What the label's value is compared with.
                                  items:
                                    type: string
                                  type: array
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                          matchLabels:
                            additionalProperties:
                              type: string
                            description: Labels that must be there, with these values.
                            type: object
                        type: object
                      image:
                        description: What to install. Only a Machine whose host runs already can do without.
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
                    - image
                    type: object
                required:
                - spec
                type: object
            required:
            - template
            type: object
          status:
            description: How far the deployment has got.
            properties:
              conditions:
                description: |-
                  `Available`: enough Machines are running. `Ready`: all are, on the present template.
                  `Progressing`: it is on its way there, or else why not.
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
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                description: The generation that this status is about.
                format: int64
                type: integer
              readyReplicas:
                description: Its Machines that are running.
                format: int32
                type: integer
              replicas:
                description: All its Machines, with those that are being deleted.
                format: int32
                type: integer
              selector:
                description: A label selector for its Machines.
                type: string
              updatedReplicas:
                description: Its Machines of the present template.
                format: int32
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      scale:
        labelSelectorPath: .status.selector
        specReplicasPath: .spec.replicas
        statusReplicasPath: .status.replicas
      status: {}
