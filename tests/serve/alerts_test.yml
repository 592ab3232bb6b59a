# SPDX-License-Identifier: BSD-2-Clause
# For `promtool test rules`. A check without exp_alerts expects silence.
rule_files:
  - ../../packaging/monitoring/alerts.yml

tests:
  - name: a restart is not an outage
    interval: 1m
    input_series:
      - series: oomward_agent_up{instance="n1"}
        values: 1 0 1 0x10
    alert_rule_test:
      - alertname: OomwardAgentDown
        eval_time: 2m
      - alertname: OomwardAgentDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: n1, severity: critical}
            exp_annotations:
              summary: "The agent on n1 is not running, or its recorder cannot be read."

  - name: a lost race counts, and a reset of its counter does not
    interval: 1m
    input_series:
      - series: oomward_lost_races_total{instance="n1"}
        values: 5x4 0x4 1x30
    alert_rule_test:
      - alertname: OomwardLostRace
        eval_time: 9m
      - alertname: OomwardLostRace
        eval_time: 11m
        exp_alerts:
          - exp_labels: {instance: n1, severity: warning}
            exp_annotations:
              summary: "The kernel's OOM killer acted before the agent on n1."
      - alertname: OomwardLostRace
        eval_time: 30m

  - name: one kill is news, and a dozen of any trigger are a loop
    interval: 1m
    input_series:
      - series: oomward_decisions_total{instance="n1",event="preempt",trigger="wall"}
        values: 0x4 1x4 1+1x7
      - series: oomward_decisions_total{instance="n1",event="preempt",trigger="stall"}
        values: 0x9 0+1x7
      - series: oomward_decisions_total{instance="n1",event="defer",trigger="wall"}
        values: 0+9x17
    alert_rule_test:
      - alertname: OomwardKilledJob
        eval_time: 4m
      - alertname: OomwardKilledJob
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: n1, event: preempt, severity: info}
            exp_annotations:
              summary: "The agent killed a job on n1; oomward report says why."
      - alertname: OomwardKillingRepeatedly
        eval_time: 9m
      - alertname: OomwardKillingRepeatedly
        eval_time: 17m
        exp_alerts:
          - exp_labels: {instance: n1, event: preempt, severity: warning}
            exp_annotations:
              summary: "The agent killed ten jobs or more in 15 minutes on n1."

  - name: a dry run kills nothing
    interval: 1m
    input_series:
      - series: oomward_decisions_total{instance="n1",event="would_preempt",trigger="wall"}
        values: 0 0 1
    alert_rule_test:
      - alertname: OomwardWouldKillJob
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: n1, event: would_preempt, severity: info}
            exp_annotations:
              summary: "The agent on n1 would have killed a job, but this is a dry run."
      - alertname: OomwardKilledJob
        eval_time: 2m

  - name: no victim
    interval: 1m
    input_series:
      - series: oomward_decisions_total{instance="n1",event="no_victim",trigger="wall"}
        values: 0 0 1
    alert_rule_test:
      - alertname: OomwardNoVictim
        eval_time: 1m
      - alertname: OomwardNoVictim
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: n1, event: no_victim, severity: critical}
            exp_annotations:
              summary: "Memory ran out on n1, and no kill would help. Look for tmpfs or a protected job."

  - name: only a domain that stays full is near its limit
    interval: 1m
    input_series:
      - series: oomward_domain_limit_bytes{instance="n1",domain="/a"}
        values: 100x20
      - series: oomward_domain_headroom_bytes{instance="n1",domain="/a"}
        values: 4x20
      - series: oomward_domain_limit_bytes{instance="n1",domain="/b"}
        values: 100x20
      - series: oomward_domain_headroom_bytes{instance="n1",domain="/b"}
        values: 0x9 6x10
    alert_rule_test:
      - alertname: OomwardDomainNearLimit
        eval_time: 9m
      - alertname: OomwardDomainNearLimit
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: n1, domain: /a, severity: warning}
            exp_annotations:
              summary: "/a on n1 has less than 5% of its limit left."

  - name: a stall is when every task waits
    interval: 1m
    input_series:
      - series: oomward_domain_pressure_seconds_total{instance="n1",domain="/a",kind="full"}
        values: 0+30x20
      - series: oomward_domain_pressure_seconds_total{instance="n1",domain="/b",kind="some"}
        values: 0+60x20
    alert_rule_test:
      - alertname: OomwardDomainStalled
        eval_time: 4m
      - alertname: OomwardDomainStalled
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: n1, domain: /a, kind: full, severity: warning}
            exp_annotations:
              summary: "/a on n1 waits for memory more than a quarter of the time."

  - name: the agent's own health
    interval: 1m
    input_series:
      - series: oomward_degraded{instance="n1",feature="psi"}
        values: 1x20
      - series: oomward_degraded{instance="n1",feature="hold"}
        values: 0x20
      - series: oomward_dropped_records_total{instance="n1",queue="log"}
        values: 0 0 7
      - series: oomward_config_last_reload_successful{instance="n1"}
        values: 1 0 1
    alert_rule_test:
      - alertname: OomwardDegraded
        eval_time: 16m
        exp_alerts:
          - exp_labels: {instance: n1, feature: psi, severity: info}
            exp_annotations:
              summary: "The agent on n1 is degraded: psi. See oomward doctor."
      - alertname: OomwardDroppingRecords
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: n1, queue: log, severity: warning}
            exp_annotations:
              summary: "The agent on n1 lost records in its log queue."
      - alertname: OomwardReloadFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: n1, severity: warning}
            exp_annotations:
              summary: "The agent on n1 refused its new configuration; oomward check says why."
      - alertname: OomwardReloadFailed
        eval_time: 2m
