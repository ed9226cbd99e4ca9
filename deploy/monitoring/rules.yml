# Alert rules for Jaunt. docs/metrics.md says what to do about each. Only JauntDown and JauntAbsent need the job's name.
groups:
  # The share of redirects that failed, in each window that the burn rates look at.
  - name: jaunt-windows
    rules:
      - record: job:jaunt_redirects_failed:ratio_rate5m
        expr: sum by (job) (rate(jaunt_redirects_total{outcome="failed"}[5m])) / sum by (job) (rate(jaunt_redirects_total[5m]))
      - record: job:jaunt_redirects_failed:ratio_rate30m
        expr: sum by (job) (rate(jaunt_redirects_total{outcome="failed"}[30m])) / sum by (job) (rate(jaunt_redirects_total[30m]))
      - record: job:jaunt_redirects_failed:ratio_rate1h
        expr: sum by (job) (rate(jaunt_redirects_total{outcome="failed"}[1h])) / sum by (job) (rate(jaunt_redirects_total[1h]))
      - record: job:jaunt_redirects_failed:ratio_rate6h
        expr: sum by (job) (rate(jaunt_redirects_total{outcome="failed"}[6h])) / sum by (job) (rate(jaunt_redirects_total[6h]))
      - record: job:jaunt_redirects_failed:ratio_rate3d
        expr: sum by (job) (rate(jaunt_redirects_total{outcome="failed"}[3d])) / sum by (job) (rate(jaunt_redirects_total[3d]))

  # 99.99% of redirects succeed, which leaves a budget of 0.0001 over 30 days.
  - name: jaunt-objectives
    rules:
      - alert: JauntRedirectsFailingFast
        expr: |
          job:jaunt_redirects_failed:ratio_rate1h > 14.4 * 0.0001 and job:jaunt_redirects_failed:ratio_rate5m > 14.4 * 0.0001
          or job:jaunt_redirects_failed:ratio_rate6h > 6 * 0.0001 and job:jaunt_redirects_failed:ratio_rate30m > 6 * 0.0001
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Redirects fail fast enough to use up 30 days of error budget within 5 days."}
      - alert: JauntRedirectsFailingSlowly
        expr: job:jaunt_redirects_failed:ratio_rate3d > 1 * 0.0001 and job:jaunt_redirects_failed:ratio_rate6h > 1 * 0.0001
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Fewer than 99.99% of redirects have succeeded over 3 days."}
      - alert: JauntRedirectsSlow
        expr: |
          sum by (job) (rate(jaunt_redirect_duration_seconds_bucket{le="0.05"}[1h]))
            / sum by (job) (rate(jaunt_redirect_duration_seconds_count[1h])) < 0.99
          and sum by (job) (rate(jaunt_redirect_duration_seconds_bucket{le="0.05"}[5m]))
            / sum by (job) (rate(jaunt_redirect_duration_seconds_count[5m])) < 0.99
          and sum by (job) (increase(jaunt_redirect_duration_seconds_count[1h])) >= 200
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The P99 of redirects is above 50 ms."}
      - alert: JauntCreatesSlow
        expr: |
          sum by (job) (rate(jaunt_request_duration_seconds_bucket{route="POST /api/v1/links", le="0.1"}[1h]))
            / sum by (job) (rate(jaunt_request_duration_seconds_count{route="POST /api/v1/links"}[1h])) < 0.99
          and sum by (job) (rate(jaunt_request_duration_seconds_bucket{route="POST /api/v1/links", le="0.1"}[5m]))
            / sum by (job) (rate(jaunt_request_duration_seconds_count{route="POST /api/v1/links"}[5m])) < 0.99
          and sum by (job) (increase(jaunt_request_duration_seconds_count{route="POST /api/v1/links"}[1h])) >= 200
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The P99 of making a link is above 100 ms."}
      - alert: JauntRequestsFailing
        expr: |
          sum by (job) (rate(jaunt_requests_total{status="5xx", route!="node"}[10m]))
            / sum by (job) (rate(jaunt_requests_total{route!="node"}[10m])) > 0.01
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "More than 1% of calls and pages fail."}

  - name: jaunt-nodes
    rules:
      - alert: JauntDown
        expr: up{job="jaunt"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A node does not answer scrapes."}
      - alert: JauntAbsent
        expr: absent(up{job="jaunt"})
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Prometheus knows of no node."}
      - alert: JauntDatabaseDown
        expr: jaunt_reading_up{reading="database"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A node cannot read the database, so only cached links redirect."}
      - alert: JauntDiskFull
        expr: increase(jaunt_refusals_total{code="disk_full"}[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "Writes are refused because a disk is full."}
      - alert: JauntClicksDropped
        expr: increase(jaunt_clicks_dropped_total[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "A node loses clicks because its journal or disk is full."}
      - alert: JauntClicksNotStored
        expr: jaunt_journal_backlog_bytes > 0 and increase(jaunt_clicks_stored_total[5m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Clicks wait in the journal, and none reaches the warehouse."}
      - alert: JauntJournalFilling
        expr: jaunt_journal_backlog_bytes / jaunt_journal_capacity_bytes > 0.5
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The journal is more than half full, and drops clicks once it is full."}
      - alert: JauntSegmentLow
        expr: |
          jaunt_segment_headroom_ratio < 0.25
          and (delta(jaunt_segment_headroom_ids[5m]) < 0 or jaunt_segment_headroom_ids == 0)
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "A node is running out of IDs, and gets no new segment."}
      - alert: JauntNATSDown
        expr: jaunt_nats_up == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "A node cannot publish to NATS."}
      - alert: JauntRedisDown
        expr: jaunt_redis_up == 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "A node works without Redis."}

  - name: jaunt-installation
    rules:
      - alert: JauntReplicaBehind
        expr: max by (job, replica) (jaunt_replica_lag_seconds) > 30 or min by (job, replica) (jaunt_replica_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A read replica lags or is down, so the primary takes its reads."}
      - alert: JauntRegionBehind
        expr: max by (job, peer) (jaunt_region_lag_seconds) > 60 or min by (job, peer) (jaunt_region_up) == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The exchange with a region lags or fails."}
      - alert: JauntRegionMessagesParked
        expr: max by (job, peer) (jaunt_region_parked_messages) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Messages from a region cannot be applied."}
      - alert: JauntCodesGettingLonger
        expr: max by (job) (jaunt_code_space_used_ratio{alphabet="base62", length="7"}) > 0.8 < 1
        for: 1h
        labels: {severity: info}
        annotations: {summary: "New codes will soon have eight characters."}
      - alert: JauntBackupStale
        expr: time() - min by (job) (jaunt_backup_last_success_timestamp_seconds) > 26 * 3600
        for: 1h
        labels: {severity: critical}
        annotations: {summary: "The last good backup is more than 26 hours old."}
      - alert: JauntBackupFailed
        expr: increase(jaunt_backup_failures_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "A scheduled backup has failed."}
