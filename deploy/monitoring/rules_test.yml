# promtool test rules rules_test.yml
# In each test the job "jaunt" must raise the alert, and the job "calm" must not.
rule_files: [rules.yml]
tests:
  - name: JauntRedirectsFailingFast
    interval: 1m
    input_series:
      - {series: 'jaunt_redirects_total{job="jaunt", instance="a", outcome="failed"}', values: 0+20x70}
      - {series: 'jaunt_redirects_total{job="jaunt", instance="a", outcome="redirected"}', values: 0+9980x70}
      - {series: 'jaunt_redirects_total{job="calm", instance="a", outcome="failed"}', values: 0+5x70}
      - {series: 'jaunt_redirects_total{job="calm", instance="a", outcome="redirected"}', values: 0+9995x70}
    alert_rule_test:
      - eval_time: 70m
        alertname: JauntRedirectsFailingFast
        exp_alerts:
          - exp_labels: {job: jaunt, severity: critical}
            exp_annotations: {summary: "Redirects fail fast enough to use up 30 days of error budget within 5 days."}
  - name: A burn of 8 raises it by the longer windows, and a burst that is over does not
    interval: 1m
    input_series:
      - {series: 'jaunt_redirects_total{job="jaunt", instance="a", outcome="failed"}', values: 0+8x70}
      - {series: 'jaunt_redirects_total{job="jaunt", instance="a", outcome="redirected"}', values: 0+9992x70}
      - {series: 'jaunt_redirects_total{job="calm", instance="a", outcome="failed"}', values: 0+100x20 2000x49}
      - {series: 'jaunt_redirects_total{job="calm", instance="a", outcome="redirected"}', values: 0+9900x70}
    alert_rule_test:
      - eval_time: 70m
        alertname: JauntRedirectsFailingFast
        exp_alerts:
          - exp_labels: {job: jaunt, severity: critical}
            exp_annotations: {summary: "Redirects fail fast enough to use up 30 days of error budget within 5 days."}
  - name: A burst after six good hours raises it by the shorter windows
    interval: 1m
    input_series:
      - {series: 'jaunt_redirects_total{job="jaunt", instance="a", outcome="failed"}', values: 0x360 0+200x9}
      - {series: 'jaunt_redirects_total{job="jaunt", instance="a", outcome="redirected"}', values: 0+9800x370}
      - {series: 'jaunt_redirects_total{job="calm", instance="a", outcome="failed"}', values: 0x360 0+50x9}
      - {series: 'jaunt_redirects_total{job="calm", instance="a", outcome="redirected"}', values: 0+9950x370}
    alert_rule_test:
      - eval_time: 370m
        alertname: JauntRedirectsFailingFast
        exp_alerts:
          - exp_labels: {job: jaunt, severity: critical}
            exp_annotations: {summary: "Redirects fail fast enough to use up 30 days of error budget within 5 days."}
  - name: JauntRedirectsFailingSlowly
    interval: 1m
    input_series:
      - {series: 'jaunt_redirects_total{job="jaunt", instance="a", outcome="failed"}', values: 0+2x70}
      - {series: 'jaunt_redirects_total{job="jaunt", instance="a", outcome="redirected"}', values: 0+9998x70}
      - {series: 'jaunt_redirects_total{job="calm", instance="a", outcome="failed"}', values: 0+1x70}
      - {series: 'jaunt_redirects_total{job="calm", instance="a", outcome="redirected"}', values: 0+19999x70}
    alert_rule_test:
      - eval_time: 70m
        alertname: JauntRedirectsFailingSlowly
        exp_alerts:
          - exp_labels: {job: jaunt, severity: warning}
            exp_annotations: {summary: "Fewer than 99.99% of redirects have succeeded over 3 days."}
  - name: JauntRedirectsSlow
    interval: 1m
    input_series:
      - {series: 'jaunt_redirect_duration_seconds_bucket{job="jaunt", instance="a", le="0.05"}', values: 0+980x20}
      - {series: 'jaunt_redirect_duration_seconds_count{job="jaunt", instance="a"}', values: 0+1000x20}
      - {series: 'jaunt_redirect_duration_seconds_bucket{job="calm", instance="a", le="0.05"}', values: 0+995x20}
      - {series: 'jaunt_redirect_duration_seconds_count{job="calm", instance="a"}', values: 0+1000x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: JauntRedirectsSlow
        exp_alerts:
          - exp_labels: {job: jaunt, severity: critical}
            exp_annotations: {summary: "The P99 of redirects is above 50 ms."}
  - name: Slowness that is over does not raise it
    interval: 1m
    input_series:
      - {series: 'jaunt_redirect_duration_seconds_bucket{job="jaunt", instance="a", le="0.05"}', values: 0+980x20}
      - {series: 'jaunt_redirect_duration_seconds_count{job="jaunt", instance="a"}', values: 0+1000x20}
      - {series: 'jaunt_redirect_duration_seconds_bucket{job="calm", instance="a", le="0.05"}', values: 0+500x10 6000+1000x9}
      - {series: 'jaunt_redirect_duration_seconds_count{job="calm", instance="a"}', values: 0+1000x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: JauntRedirectsSlow
        exp_alerts:
          - exp_labels: {job: jaunt, severity: critical}
            exp_annotations: {summary: "The P99 of redirects is above 50 ms."}
  - name: JauntCreatesSlow
    interval: 1m
    input_series:
      - {series: 'jaunt_request_duration_seconds_bucket{job="jaunt", instance="a", route="POST /api/v1/links", le="0.1"}', values: 0+980x20}
      - {series: 'jaunt_request_duration_seconds_count{job="jaunt", instance="a", route="POST /api/v1/links"}', values: 0+1000x20}
      - {series: 'jaunt_request_duration_seconds_bucket{job="calm", instance="a", route="POST /api/v1/links", le="0.1"}', values: 0+1x20}
      - {series: 'jaunt_request_duration_seconds_count{job="calm", instance="a", route="POST /api/v1/links"}', values: 0+2x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: JauntCreatesSlow
        exp_alerts:
          - exp_labels: {job: jaunt, severity: warning}
            exp_annotations: {summary: "The P99 of making a link is above 100 ms."}
  - name: JauntRequestsFailing
    interval: 1m
    input_series:
      - {series: 'jaunt_requests_total{job="jaunt", instance="a", route="page", status="5xx"}', values: 0+2x20}
      - {series: 'jaunt_requests_total{job="jaunt", instance="a", route="page", status="2xx"}', values: 0+98x20}
      - {series: 'jaunt_requests_total{job="calm", instance="a", route="node", status="5xx"}', values: 0+50x20}
      - {series: 'jaunt_requests_total{job="calm", instance="a", route="page", status="5xx"}', values: 0x20}
      - {series: 'jaunt_requests_total{job="calm", instance="a", route="page", status="4xx"}', values: 0+98x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: JauntRequestsFailing
        exp_alerts:
          - exp_labels: {job: jaunt, severity: warning}
            exp_annotations: {summary: "More than 1% of calls and pages fail."}
  - name: JauntDown
    interval: 1m
    input_series:
      - {series: 'up{job="jaunt", instance="a"}', values: 1 1 0x5}
      - {series: 'up{job="calm", instance="a"}', values: 0x6}
    alert_rule_test:
      - eval_time: 6m
        alertname: JauntDown
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, severity: critical}
            exp_annotations: {summary: "A node does not answer scrapes."}
      - {eval_time: 3m, alertname: JauntDown, exp_alerts: []}
  - name: JauntAbsent
    interval: 1m
    input_series:
      - {series: 'up{job="jaunt", instance="a"}', values: 1 stale}
    alert_rule_test:
      - eval_time: 10m
        alertname: JauntAbsent
        exp_alerts:
          - exp_labels: {job: jaunt, severity: critical}
            exp_annotations: {summary: "Prometheus knows of no node."}
      - {eval_time: 0m, alertname: JauntAbsent, exp_alerts: []}
  - name: JauntDatabaseDown
    interval: 1m
    input_series:
      - {series: 'jaunt_reading_up{job="jaunt", instance="a", reading="database"}', values: 0x5}
      - {series: 'jaunt_reading_up{job="calm", instance="a", reading="database"}', values: 1 1 1 1 0 0}
    alert_rule_test:
      - eval_time: 5m
        alertname: JauntDatabaseDown
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, reading: database, severity: critical}
            exp_annotations: {summary: "A node cannot read the database, so only cached links redirect."}
  - name: JauntDiskFull
    interval: 1m
    input_series:
      - {series: 'jaunt_refusals_total{job="jaunt", instance="a", code="disk_full"}', values: 0 0 3}
      - {series: 'jaunt_refusals_total{job="calm", instance="a", code="disk_full"}', values: 3x2}
    alert_rule_test:
      - eval_time: 2m
        alertname: JauntDiskFull
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, code: disk_full, severity: critical}
            exp_annotations: {summary: "Writes are refused because a disk is full."}
  - name: JauntClicksDropped
    interval: 1m
    input_series:
      - {series: 'jaunt_clicks_dropped_total{job="jaunt", instance="a"}', values: 0 0 7}
      - {series: 'jaunt_clicks_dropped_total{job="calm", instance="a"}', values: 7 7 0}
    alert_rule_test:
      - eval_time: 2m
        alertname: JauntClicksDropped
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, severity: critical}
            exp_annotations: {summary: "A node loses clicks because its journal or disk is full."}
  - name: JauntClicksNotStored
    interval: 1m
    input_series:
      - {series: 'jaunt_journal_backlog_bytes{job="jaunt", instance="a"}', values: 900x10}
      - {series: 'jaunt_clicks_stored_total{job="jaunt", instance="a"}', values: 5x10}
      - {series: 'jaunt_journal_backlog_bytes{job="calm", instance="a"}', values: 900x10}
      - {series: 'jaunt_clicks_stored_total{job="calm", instance="a"}', values: 5+5x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: JauntClicksNotStored
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, severity: warning}
            exp_annotations: {summary: "Clicks wait in the journal, and none reaches the warehouse."}
  - name: JauntJournalFilling
    interval: 1m
    input_series:
      - {series: 'jaunt_journal_backlog_bytes{job="jaunt", instance="a"}', values: 600x10}
      - {series: 'jaunt_journal_capacity_bytes{job="jaunt", instance="a"}', values: 1000x10}
      - {series: 'jaunt_journal_backlog_bytes{job="calm", instance="a"}', values: 400x10}
      - {series: 'jaunt_journal_capacity_bytes{job="calm", instance="a"}', values: 1000x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: JauntJournalFilling
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, severity: critical}
            exp_annotations: {summary: "The journal is more than half full, and drops clicks once it is full."}
  - name: JauntSegmentLow
    interval: 1m
    input_series:
      - {series: 'jaunt_segment_headroom_ratio{job="jaunt", instance="a", sequence="orders"}', values: 0.3-0.05x5}
      - {series: 'jaunt_segment_headroom_ids{job="jaunt", instance="a", sequence="orders"}', values: 300-50x5}
      - {series: 'jaunt_segment_headroom_ratio{job="calm", instance="a", sequence="orders"}', values: 0.1x5}
      - {series: 'jaunt_segment_headroom_ids{job="calm", instance="a", sequence="orders"}', values: 100x5}
    alert_rule_test:
      - eval_time: 5m
        alertname: JauntSegmentLow
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, sequence: orders, severity: warning}
            exp_annotations: {summary: "A node is running out of IDs, and gets no new segment."}
  - name: JauntNATSDown
    interval: 1m
    input_series:
      - {series: 'jaunt_nats_up{job="jaunt", instance="a"}', values: 0x15}
      - {series: 'jaunt_nats_up{job="calm", instance="a"}', values: 1x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: JauntNATSDown
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, severity: warning}
            exp_annotations: {summary: "A node cannot publish to NATS."}
  - name: JauntRedisDown
    interval: 1m
    input_series:
      - {series: 'jaunt_redis_up{job="jaunt", instance="a"}', values: 0x15}
      - {series: 'jaunt_redis_up{job="calm", instance="a"}', values: 1x15}
    alert_rule_test:
      - eval_time: 15m
        alertname: JauntRedisDown
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, severity: warning}
            exp_annotations: {summary: "A node works without Redis."}
  - name: JauntReplicaBehind
    interval: 1m
    input_series:
      - {series: 'jaunt_replica_lag_seconds{job="jaunt", instance="a", replica="1"}', values: 0+60x10}
      - {series: 'jaunt_replica_up{job="jaunt", instance="a", replica="1"}', values: 1x10}
      - {series: 'jaunt_replica_lag_seconds{job="calm", instance="a", replica="1"}', values: 2x10}
      - {series: 'jaunt_replica_up{job="calm", instance="a", replica="1"}', values: 1x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: JauntReplicaBehind
        exp_alerts:
          - exp_labels: {job: jaunt, replica: "1", severity: warning}
            exp_annotations: {summary: "A read replica lags or is down, so the primary takes its reads."}
  - name: JauntRegionBehind
    interval: 1m
    input_series:
      - {series: 'jaunt_region_lag_seconds{job="jaunt", instance="a", peer="2"}', values: 3x10}
      - {series: 'jaunt_region_up{job="jaunt", instance="a", peer="2"}', values: 0x10}
      - {series: 'jaunt_region_lag_seconds{job="calm", instance="a", peer="2"}', values: 3x10}
      - {series: 'jaunt_region_up{job="calm", instance="a", peer="2"}', values: 1x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: JauntRegionBehind
        exp_alerts:
          - exp_labels: {job: jaunt, peer: "2", severity: warning}
            exp_annotations: {summary: "The exchange with a region lags or fails."}
  - name: JauntRegionMessagesParked
    interval: 1m
    input_series:
      - {series: 'jaunt_region_parked_messages{job="jaunt", instance="a", peer="2"}', values: 4x20}
      - {series: 'jaunt_region_parked_messages{job="calm", instance="a", peer="2"}', values: 0x10 4x9}
    alert_rule_test:
      - eval_time: 20m
        alertname: JauntRegionMessagesParked
        exp_alerts:
          - exp_labels: {job: jaunt, peer: "2", severity: warning}
            exp_annotations: {summary: "Messages from a region cannot be applied."}
  - name: JauntCodesGettingLonger
    interval: 1m
    input_series:
      - {series: 'jaunt_code_space_used_ratio{job="jaunt", instance="a", alphabet="base62", length="7"}', values: 0.9x70}
      - {series: 'jaunt_code_space_used_ratio{job="calm", instance="a", alphabet="base62", length="7"}', values: 1x70}
    alert_rule_test:
      - eval_time: 70m
        alertname: JauntCodesGettingLonger
        exp_alerts:
          - exp_labels: {job: jaunt, severity: info}
            exp_annotations: {summary: "New codes will soon have eight characters."}
  - name: JauntBackupStale
    interval: 1m
    input_series:
      - {series: 'jaunt_backup_last_success_timestamp_seconds{job="jaunt", instance="a"}', values: -100000x70}
      - {series: 'jaunt_backup_last_success_timestamp_seconds{job="jaunt", instance="b"}', values: 0x70}
      - {series: 'jaunt_backup_last_success_timestamp_seconds{job="calm", instance="a"}', values: -80000x70}
    alert_rule_test:
      - eval_time: 70m
        alertname: JauntBackupStale
        exp_alerts:
          - exp_labels: {job: jaunt, severity: critical}
            exp_annotations: {summary: "The last good backup is more than 26 hours old."}
  - name: JauntBackupFailed
    interval: 1m
    input_series:
      - {series: 'jaunt_backup_failures_total{job="jaunt", instance="a"}', values: 0 0 1}
      - {series: 'jaunt_backup_failures_total{job="calm", instance="a"}', values: 1x2}
    alert_rule_test:
      - eval_time: 2m
        alertname: JauntBackupFailed
        exp_alerts:
          - exp_labels: {job: jaunt, instance: a, severity: warning}
            exp_annotations: {summary: "A scheduled backup has failed."}
