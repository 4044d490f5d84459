# Without the Prometheus operator, `spec` by itself is a file of rules.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: pyrite
spec:
  groups:
    - name: pyrite
      rules:
        - alert: PyriteHostCannotRegister
          expr: pyrite_host_error{error_type=~".*registration error"}
              unless on (namespace, host) pyrite_host_in_doubt
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Ironic cannot take on {{ $labels.namespace }}/{{ $labels.host }}."
            runbook_url: docs/guides/on-call.md#a-host-cannot-register
        - alert: PyriteHostOperationFailed
          expr: pyrite_host_error{error_type!~".*registration error"}
              unless on (namespace, host) pyrite_host_bmc_unreachable
          for: 1m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.host }} has the {{ $labels.error_type }}."
            runbook_url: docs/guides/on-call.md#an-operation-has-failed
        - alert: PyriteHostBMCUnreachable
          expr: pyrite_host_bmc_unreachable
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The BMC of {{ $labels.namespace }}/{{ $labels.host }} does not answer."
            runbook_url: docs/guides/on-call.md#a-bmc-does-not-answer
        - alert: PyriteHostStuck
          expr: pyrite_host_busy_seconds{operational_status=~"OK|servicing"} > 25 * 60
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.host }} has been {{ $labels.state }} for {{ $value | humanizeDuration }}."
            runbook_url: docs/guides/on-call.md#a-host-is-stuck
        - alert: PyriteHostInDoubt
          expr: pyrite_host_in_doubt
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.namespace }}/{{ $labels.host }} is in doubt ({{ $labels.reason }}), and waits for a person."
            runbook_url: docs/guides/on-call.md#a-host-is-in-doubt
        - alert: PyriteHostHealthCritical
          expr: pyrite_host_health_critical
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: "The BMC of {{ $labels.namespace }}/{{ $labels.host }} reports critical health."
            runbook_url: docs/guides/on-call.md#a-servers-health-is-critical
        - alert: PyriteIronicDown
          expr: pyrite_ironic_up == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "Ironic does not answer the operator."
            runbook_url: docs/guides/on-call.md#ironic-does-not-answer
        - alert: PyriteOperatorAbsent
          expr: absent(pyrite_ironic_up)
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: "No operator manages hosts, or none can be scraped."
            runbook_url: docs/guides/on-call.md#no-operator-is-at-work
