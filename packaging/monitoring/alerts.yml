# SPDX-License-Identifier: BSD-2-Clause
# Prometheus alerts on the metrics of `oomward serve`. Add this file to rule_files.
groups:
  - name: oomward
    rules:
      - alert: OomwardAgentDown
        expr: oomward_agent_up == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The agent on {{ $labels.instance }} is not running, or its recorder cannot be read."

      - alert: OomwardLostRace
        expr: increase(oomward_lost_races_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "The kernel's OOM killer acted before the agent on {{ $labels.instance }}."

      - alert: OomwardKilledJob
        expr: sum without (trigger) (increase(oomward_decisions_total{event="preempt"}[15m])) > 0
        labels:
          severity: info
        annotations:
          summary: "The agent killed a job on {{ $labels.instance }}; oomward report says why."

      - alert: OomwardWouldKillJob
        expr: sum without (trigger) (increase(oomward_decisions_total{event="would_preempt"}[15m])) > 0
        labels:
          severity: info
        annotations:
          summary: "The agent on {{ $labels.instance }} would have killed a job, but this is a dry run."

      - alert: OomwardKillingRepeatedly
        expr: sum without (trigger) (increase(oomward_decisions_total{event="preempt"}[15m])) >= 10
        labels:
          severity: warning
        annotations:
          summary: "The agent killed ten jobs or more in 15 minutes on {{ $labels.instance }}."

      - alert: OomwardNoVictim
        expr: sum without (trigger) (increase(oomward_decisions_total{event="no_victim"}[15m])) > 0
        labels:
          severity: critical
        annotations:
          summary: "Memory ran out on {{ $labels.instance }}, and no kill would help. Look for tmpfs or a protected job."

      - alert: OomwardDomainNearLimit
        expr: oomward_domain_headroom_bytes / oomward_domain_limit_bytes < 0.05
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.domain }} on {{ $labels.instance }} has less than 5% of its limit left."

      - alert: OomwardDomainStalled
        expr: rate(oomward_domain_pressure_seconds_total{kind="full"}[5m]) > 0.25
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.domain }} on {{ $labels.instance }} waits for memory more than a quarter of the time."

      - alert: OomwardDegraded
        expr: oomward_degraded == 1
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "The agent on {{ $labels.instance }} is degraded: {{ $labels.feature }}. See oomward doctor."

      - alert: OomwardDroppingRecords
        expr: increase(oomward_dropped_records_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "The agent on {{ $labels.instance }} lost records in its {{ $labels.queue }} queue."

      - alert: OomwardReloadFailed
        expr: oomward_config_last_reload_successful == 0
        labels:
          severity: warning
        annotations:
          summary: "The agent on {{ $labels.instance }} refused its new configuration; oomward check says why."
