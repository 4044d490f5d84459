apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: baremetal-operator
spec:
  selector:
    matchLabels: {control-plane: controller-manager}
  endpoints:
    - port: https
      scheme: https
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      # The operator makes its own certificate unless it is given one.
      tlsConfig: {insecureSkipVerify: true}
      # `namespace` is that of the host, and not of the operator's pod.
      honorLabels: true
