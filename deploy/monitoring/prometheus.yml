# For a node that was started with --metrics-listen 127.0.0.1:9464.
global:
  scrape_interval: 15s
  evaluation_interval: 1m
rule_files: [rules.yml]
scrape_configs:
  - job_name: jaunt
    metrics_path: /-/metrics
    static_configs: [{targets: ["127.0.0.1:9464"]}]
