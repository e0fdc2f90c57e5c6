# Alert rules for Prometheus. docs/metrics.md explains every metric.
# They expect the scrape job to be named "throng". The thresholds suit a game of 20 to 60 Hz.
groups:
  - name: throng-serving
    rules:
      - alert: ThrongDown
        expr: up{job="throng"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          action: Run throngctl status on the host, and read the daemon's log.

      - alert: ThrongUnhealthy
        expr: throng_check_failing{check=~"shard_stuck|pass_overdue|link_down|backed_up"} == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} fails the check {{ $labels.check }}"
          action: Run throngctl health.

      - alert: ThrongSimulationStalled
        expr: throng_commit_age_seconds > 10 and throng_connections > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "The players of {{ $labels.instance }} see a frozen world"
          action: Look at the simulation. throngctl status says whether it is still attached.

      - alert: ThrongFeedFailing
        expr: >
          increase(throng_feeds_failed_total[10m]) > 0
          or increase(throng_commits_refused_total[10m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has refused a simulation or its commits"
          action: The daemon's log has the reason.

      - alert: ThrongLeftDraining
        expr: throng_check_failing{check="draining"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has let nobody join for an hour"
          action: Stop the daemon, or end the drain.

      - alert: ThrongReloadRefused
        expr: throng_check_failing{check="reload_refused"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has files that a restart may fail on"
          action: Mend what throngctl health names, and reload.

      - alert: ThrongTokensRefused
        expr: >
          sum without (shard) (rate(throng_drops_total{
            reason=~"token_forged|token_expired|token_address|other_protocol"}[5m])) > 1
          and ignoring (reason) rate(throng_joins_total[5m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Nobody joins {{ $labels.instance }}, and tokens fail as {{ $labels.reason }}"
          action: Compare the backend's key, clock, address and protocol id with the daemon's.

  - name: throng-capacity
    rules:
      - alert: ThrongShardBusy
        expr: rate(throng_shard_busy_seconds_total[2m]) > 0.85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Shard {{ $labels.shard }} of {{ $labels.instance }} has little time to spare"
          action: Add shards, or send players elsewhere. throngctl class list shows what is sent.

      - alert: ThrongTickRateFalling
        expr: >
          rate(throng_pass_seconds_sum[2m]) / rate(throng_pass_seconds_count[2m])
          > ignoring (shard) group_left throng_tick_interval_seconds
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A pass of shard {{ $labels.shard }} of {{ $labels.instance }} outlasts a tick"
          action: Run throngctl shard list. If its load is low, the egress limit holds it back.

      - alert: ThrongLatencyHigh
        expr: >
          histogram_quantile(0.99, sum without (shard) (rate(throng_latency_seconds_bucket[5m])))
          > 3 * throng_tick_interval_seconds
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Changes wait over three ticks in {{ $labels.instance }}"
          action: Run throngctl shard list, and look for other work on the shards' CPUs.

      - alert: ThrongNearlyFull
        expr: >
          throng_connections / throng_max_connections > 0.9
          or throng_actors / throng_max_actors > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is near max_connections or max_actors"
          action: Raise the limit at the next restart, or send players elsewhere.

      - alert: ThrongPoolNearlyEmpty
        expr: throng_pool_used / throng_pool_capacity > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Shard {{ $labels.shard }} of {{ $labels.instance }} needs {{ $labels.pool }}"
          action: The table of pools in docs/metrics.md names the setting to raise.

      - alert: ThrongSpawnsWaiting
        expr: sum without (shard) (rate(throng_channels_refused_total[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Players of {{ $labels.instance }} lack actors, for want of channels"
          action: Raise channels_per_connection at the next restart, or lower cull distances.

      - alert: ThrongSheddingPackets
        expr: >
          sum without (shard) (rate(throng_drops_total{
            reason=~"shard_busy|control_busy|handshakes_full|forward_full"}[2m])) > 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops packets as {{ $labels.reason }}"
          action: Run throngctl drop list. This is a storm of joins, or a flood.

  - name: throng-network
    rules:
      - alert: ThrongDeviceDropping
        expr: >
          rate(throng_nic_rx_missed_total[2m]) > 10
          or rate(throng_nic_rx_no_mbuf_total[2m]) > 10
          or rate(throng_nic_rx_errors_total[2m]) > 10
          or sum without (shard) (rate(throng_tx_abandoned_total[2m])) > 10
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The device of {{ $labels.instance }} loses packets"
          action: Run throngctl port show.

      - alert: ThrongGatewaySilent
        expr: throng_check_failing{check="gateway_silent"} == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The gateway of {{ $labels.instance }} does not answer"
          action: Run throngctl port test.

      - alert: ThrongPacketLoss
        expr: >
          sum without (shard) (rate(throng_packets_lost_total[5m]))
          / sum without (shard) (rate(throng_tx_packets_total[5m])) > 0.05
          and throng_connections >= 20
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of what {{ $labels.instance }} sends is lost"
          action: With so many players that is seldom their own paths. Look at the uplink.

      - alert: ThrongBudgetsShort
        expr: >
          sum without (shard) (rate(throng_saturated_total[5m]))
          / sum without (shard) (rate(throng_client_ticks_total[5m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Most ticks of {{ $labels.instance }} have more to send than the budget allows"
          action: throngctl class list and class show say where the bytes go.

  - name: throng-cluster
    rules:
      - alert: ThrongEdgeOutOfStep
        expr: throng_check_failing{check="out_of_step"} == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "The players of {{ $labels.instance }} see a frozen world"
          action: Run throngctl cluster there and at the origin.

      - alert: ThrongEdgeIgnoresTokens
        expr: throng_check_failing{check="ignores_tokens"} == 1
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "Nobody can join {{ $labels.instance }}"
          action: throngctl health there names the key or protocol_id that differs.

      - alert: ThrongEdgeMismatched
        expr: throng_check_failing{check="edge_mismatched"} == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} knows of an edge that may turn tokens away"
          action: throngctl health there names the edge and the cause.

      - alert: ThrongNatsFailing
        expr: >
          throng_check_failing{check="nats_failing"} == 1
          or increase(throng_nats_connects_total[10m]) > 5
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot use NATS, or keeps losing it"
          action: throngctl events --kind cluster has the reason. So may the server's log.

      - alert: ThrongEdgeLagging
        expr: throng_edge_lag_seconds > 0.25
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Edge {{ $labels.edge }} is behind {{ $labels.instance }}"
          action: Look at that edge's control thread, and at the load on NATS.

      - alert: ThrongClientsCutOff
        expr: increase(throng_cluster_clients_cut_off_total[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has made players rejoin"
          action: Run throngctl events --kind cluster to see which outage did it.
