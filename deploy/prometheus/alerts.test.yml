# promtool test rules alerts.test.yml. Each case lists every alert that fires, so it also shows that no other does.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: A busy fleet of two coordinators raises nothing, even when one of them died once.
    interval: 1m
    input_series:
      - {series: 'swarm_shards_held{instance="a"}', values: 8x20 16x5 8x34}
      - {series: 'swarm_shards{instance="a"}', values: 16x60}
      - {series: 'swarm_shards_held{instance="b"}', values: 8x19 stale _x6 8x34}
      - {series: 'swarm_takeovers_total{instance="a"}', values: 0x20 16x39}
      - {series: 'swarm_queue_oldest_seconds{instance="a", role="reader"}', values: 200x60}
      - {series: 'swarm_queue_oldest_seconds{instance="b", role="reader"}', values: 200x60}
      - {series: 'swarm_daily_used_ratio{instance="a", resource="cost"}', values: 0.6x60}
      - {series: 'swarm_daily_used_ratio{instance="b", resource="cost"}', values: 0.6x60}
      - {series: 'swarm_workers_alive{role="reader"}', values: 1x10 0 1x48}
      - {series: 'swarm_tasks_held{reason="paused"}', values: 3x20 0x39}
      - {series: swarm_bus_up, values: 1x30 0 1x28}
      - {series: swarm_storage_used_bytes, values: 900x60}
      - {series: swarm_storage_limit_bytes, values: 0x60}
      - {series: swarm_task_idle_seconds, values: 500x60}
      - {series: swarm_intake_depth, values: 70x60}
      - {series: swarm_intake_limit, values: 100x60}
      - {series: 'swarm_job_queue_wait_seconds_bucket{role="reader", le="10.0"}', values: 0+97x60}
      - {series: 'swarm_job_queue_wait_seconds_bucket{role="reader", le="30.0"}', values: 0+100x60}
      - {series: 'swarm_job_queue_wait_seconds_bucket{role="reader", le="+Inf"}', values: 0+100x60}
      - {series: 'swarm_jobs_total{role="reader", status="done"}', values: 0+80x60}
      - {series: 'swarm_jobs_total{role="reader", status="retried"}', values: 0+18x60}
      - {series: 'swarm_jobs_total{role="reader", status="failed"}', values: 0+2x60}
      - {series: 'swarm_model_calls_total{model="m", status="answered"}', values: 0+9x60}
      - {series: 'swarm_model_calls_total{model="m", status="cached"}', values: 0+90x60}
      - {series: 'swarm_model_calls_total{model="m", status="timeout"}', values: 0+1x60}
      - {series: 'swarm_model_tokens_total{kind="input"}', values: 0+95x60}
      - {series: 'swarm_model_tokens_total{kind="unconfirmed"}', values: 0+5x60}
      - {series: 'swarm_tasks_total{stop="stalled"}', values: 0+9x60}
      - {series: 'swarm_tasks_total{stop="failed"}', values: 0+1x60}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: Growing waits warn before the queue is stuck and the intake full.
    interval: 1m
    input_series:
      - {series: swarm_shards_held, values: 16x30}
      - {series: 'swarm_job_queue_wait_seconds_bucket{role="reader", le="10.0"}', values: 0+50x30}
      - {series: 'swarm_job_queue_wait_seconds_bucket{role="reader", le="30.0"}', values: 0+100x30}
      - {series: 'swarm_job_queue_wait_seconds_bucket{role="reader", le="+Inf"}', values: 0+100x30}
      - {series: 'swarm_queue_oldest_seconds{role="reader"}', values: 0+15x30}
      - {series: swarm_intake_depth, values: 0+3x30}
      - {series: swarm_intake_limit, values: 100x30}
    promql_expr_test:
      - expr: &firing count by (alertname, role, reason, resource, model) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="SwarmQueueWaitHigh", role="reader"}', value: 1}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SwarmQueueWaitHigh", role="reader"}', value: 1}
          - {labels: '{alertname="SwarmQueueStuck", role="reader"}', value: 1}
          - {labels: '{alertname="SwarmIntakeNearlyFull"}', value: 1}

  - name: The storage fills, the bus goes, and tasks stand still.
    interval: 1m
    input_series:
      - {series: swarm_shards_held, values: 16x30}
      - {series: swarm_storage_used_bytes, values: 60+2x30}
      - {series: swarm_storage_limit_bytes, values: 100x30}
      - {series: swarm_bus_up, values: 1x15 0x15}
      - {series: swarm_task_idle_seconds, values: 0x15 0+60x15}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="SwarmStorageFilling"}', value: 1}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="SwarmStorageFilling"}', value: 1}
          - {labels: '{alertname="SwarmBusDown"}', value: 1}
          - {labels: '{alertname="SwarmNoProgress"}', value: 1}

  - name: A role with no worker is named, with the way out.
    interval: 1m
    input_series:
      - {series: 'swarm_workers_alive{role="reader"}', values: 2x10}
      - {series: 'swarm_workers_alive{role="aligner"}', values: 1 0x9}
    alert_rule_test:
      - alertname: SwarmRoleHasNoWorker
        eval_time: 3m
        exp_alerts:
          - exp_labels: {role: aligner, severity: critical}
            exp_annotations: {summary: "No worker serves aligner. Start `swarm worker --role aligner`."}

  - name: Coordinators die twice, leave shards unheld, and are gone.
    interval: 1m
    input_series:
      - {series: swarm_shards_held, values: 16x9 8x9 stale}
      - {series: swarm_shards, values: 16x19 stale}
      - {series: swarm_takeovers_total, values: 0 0 16 16 32x5}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="SwarmCoordinatorsKeepDying"}', value: 1}
          - {labels: '{alertname="SwarmShardsUnheld"}', value: 1}
      - expr: *firing
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="SwarmNoCoordinator"}', value: 1}

  - name: A rejected key is urgent, and a pause only when it is forgotten.
    interval: 1m
    input_series:
      - {series: swarm_shards_held, values: 16x40}
      - {series: 'swarm_tasks_held{reason="key"}', values: 2x9 0x30}
      - {series: 'swarm_tasks_held{reason="quota"}', values: 0x40}
      - {series: 'swarm_tasks_held{reason="paused"}', values: 1x40}
      - {series: 'swarm_daily_used_ratio{resource="cost"}', values: 0+0.025x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - {labels: '{alertname="SwarmTasksHeld", reason="key"}', value: 1}
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="SwarmStillPaused"}', value: 1}
          - {labels: '{alertname="SwarmDailyCeilingNear", resource="cost"}', value: 1}

  - name: A failing provider is not hidden by replies from the cache.
    interval: 1m
    input_series:
      - {series: swarm_shards_held, values: 16x30}
      - {series: 'swarm_model_calls_total{model="m", status="cached"}', values: 0+90x30}
      - {series: 'swarm_model_calls_total{model="m", status="answered"}', values: 0+5x30}
      - {series: 'swarm_model_calls_total{model="m", status="timeout"}', values: 0+5x30}
      - {series: 'swarm_model_tokens_total{kind="input"}', values: 0+80x30}
      - {series: 'swarm_model_tokens_total{kind="unconfirmed"}', values: 0+20x30}
      - {series: 'swarm_jobs_total{role="extractor", status="done"}', values: 0+9x30}
      - {series: 'swarm_jobs_total{role="extractor", status="failed"}', values: 0+1x30}
      - {series: 'swarm_tasks_total{stop="goal_met"}', values: 0+2x30}
      - {series: 'swarm_tasks_total{stop="budget_exhausted"}', values: 0+1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="SwarmModelCallsFailing", model="m"}', value: 1}
          - {labels: '{alertname="SwarmTokensUnconfirmed"}', value: 1}
          - {labels: '{alertname="SwarmJobsFailing", role="extractor"}', value: 1}
          - {labels: '{alertname="SwarmTasksCutShort"}', value: 1}
