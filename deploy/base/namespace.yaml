apiVersion: v1
kind: Namespace
metadata:
  name: baremetal-operator-system
