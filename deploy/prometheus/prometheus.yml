# For Compose, where a service's name resolves to all its containers.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: swarm
    dns_sd_configs:
      - {type: A, port: 9100, refresh_interval: 10s, names: [coordinator, reader, extractor, verifier, aligner, summarizer, planner, researcher]}
