# Every coordinator reports the whole fleet's queues, workers and daily use, hence max(). The rest is summed.
groups:
  - name: swarm-bus
    rules:
      # While this fires, the gauges of queues, workers and storage keep their last values.
      - alert: SwarmBusDown
        expr: swarm_bus_up == 0
        for: 30s
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot write to NATS. Its /readyz says why."}
      - alert: SwarmStorageFilling
        expr: max(swarm_storage_used_bytes) / max(swarm_storage_limit_bytes > 0) > 0.7
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "At 80% of the storage, tasks are refused. Remove some, or set fleet.retention_seconds."}
      - alert: SwarmNoProgress
        expr: max(swarm_task_idle_seconds) > 600
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A task has stood still for 10 minutes, and not for a hold or its turn. See `swarm ls`."}

  - name: swarm-queues
    rules:
      # The early warning: waits grow long before a task runs out of time.
      - alert: SwarmQueueWaitHigh
        expr: histogram_quantile(0.95, sum by (role, le) (rate(swarm_job_queue_wait_seconds_bucket[5m]))) > 10
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.role }} jobs wait over 10 s for a worker. Add workers."}
      # The histogram counts only jobs that ended, so it is silent when none does.
      - alert: SwarmQueueStuck
        expr: max by (role) (swarm_queue_oldest_seconds) > 300
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A {{ $labels.role }} job has waited over 5 minutes. See `swarm workers`."}
      - alert: SwarmIntakeNearlyFull
        expr: max(swarm_intake_depth) / max(swarm_intake_limit) > 0.8
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Tasks will soon be refused. Add workers, or raise fleet.max_running_tasks."}

  - name: swarm-processes
    rules:
      - alert: SwarmRoleHasNoWorker
        expr: max by (role) (swarm_workers_alive) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No worker serves {{ $labels.role }}. Start `swarm worker --role {{ $labels.role }}`."}
      - alert: SwarmNoCoordinator
        expr: absent(swarm_shards_held)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No coordinator answers. Tasks wait until one does."}
      - alert: SwarmShardsUnheld
        expr: sum(swarm_shards_held) < max(swarm_shards)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Some shards have no coordinator, so their tasks stand still. Check NATS."}
      # The death of one coordinator moves at most all the shards.
      - alert: SwarmCoordinatorsKeepDying
        expr: sum(increase(swarm_takeovers_total[1h])) > 1.25 * max(swarm_shards)
        labels: {severity: warning}
        annotations: {summary: "Coordinators died or froze more than once in an hour. Check their memory and logs."}

  - name: swarm-money
    rules:
      - alert: SwarmTasksHeld
        expr: sum by (reason) (swarm_tasks_held{reason!="paused"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Calls are held ({{ $labels.reason }}). After fleet.hold_seconds, tasks finish without a model."
      - alert: SwarmStillPaused
        expr: sum(swarm_tasks_held{reason="paused"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "`swarm pause` has held calls for 30 minutes."}
      - alert: SwarmDailyCeilingNear
        expr: max by (resource) (swarm_daily_used_ratio) > 0.8
        labels: {severity: warning}
        annotations: {summary: "Over 80% of fleet.daily_{{ $labels.resource }} is used. At 100%, calls are held."}
      - alert: SwarmTokensUnconfirmed
        expr: >
          sum(rate(swarm_model_tokens_total{kind="unconfirmed"}[15m])) / sum(rate(swarm_model_tokens_total[15m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Over 10% of tokens are charged for calls that timed out or were lost."}

  - name: swarm-results
    rules:
      - alert: SwarmModelCallsFailing
        expr: >
          sum by (model) (rate(swarm_model_calls_total{status!~"answered|cached"}[10m]))
          / sum by (model) (rate(swarm_model_calls_total{status!="cached"}[10m])) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 20% of calls to {{ $labels.model }} fail. The dashboard shows why."}
      - alert: SwarmJobsFailing
        expr: >
          sum by (role) (rate(swarm_jobs_total{status="failed"}[10m])) / sum by (role) (rate(swarm_jobs_total[10m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 5% of {{ $labels.role }} jobs fail for good, and leave gaps in results."}
      - alert: SwarmTasksCutShort
        expr: >
          sum(rate(swarm_tasks_total{stop=~"failed|budget_exhausted"}[30m])) / sum(rate(swarm_tasks_total[30m])) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Over 20% of tasks fail or run out of budget. See `swarm ls`."}
