# For `promtool test rules`. In each case host a should alert, and host b should not.
rule_files: [../../../../docs/examples/alerts.yaml]
evaluation_interval: 30s

tests:
  - name: a problem pages, and a drain does not
    interval: 30s
    input_series:
      - {series: 'throng_check_failing{instance="a",check="link_down"}', values: 0 1 1}
      - {series: 'throng_check_failing{instance="b",check="draining"}', values: 1 1 1}
    alert_rule_test:
      - {eval_time: 30s, alertname: ThrongUnhealthy, exp_alerts: []}
      - eval_time: 1m
        alertname: ThrongUnhealthy
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, check: link_down}
            exp_annotations:
              summary: a fails the check link_down
              action: Run throngctl health.

  - name: a stall matters only while there are players
    interval: 30s
    input_series:
      - {series: 'throng_commit_age_seconds{instance="a"}', values: 0+30x3}
      - {series: 'throng_connections{instance="a"}', values: 5x3}
      - {series: 'throng_commit_age_seconds{instance="b"}', values: 0+30x3}
      - {series: 'throng_connections{instance="b"}', values: 0x3}
    promql_expr_test:
      - eval_time: 90s
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="ThrongSimulationStalled",instance="a"}', value: 1}]

  - name: times are held against each host's own tick
    interval: 30s
    input_series:
      - {series: 'throng_tick_interval_seconds{instance="a"}', values: 0.02x14}
      - {series: 'throng_tick_interval_seconds{instance="b"}', values: 0.1x14}
      - {series: 'throng_pass_seconds_sum{instance="a",shard="0"}', values: 0+30x14}
      - {series: 'throng_pass_seconds_count{instance="a",shard="0"}', values: 0+600x14}
      - {series: 'throng_pass_seconds_sum{instance="a",shard="1"}', values: 0+3x14}
      - {series: 'throng_pass_seconds_count{instance="a",shard="1"}', values: 0+1500x14}
      - {series: 'throng_pass_seconds_sum{instance="b",shard="0"}', values: 0+15x14}
      - {series: 'throng_pass_seconds_count{instance="b",shard="0"}', values: 0+300x14}
      - {series: 'throng_latency_seconds_bucket{instance="a",shard="0",le="0.128"}', values: 0+9x14}
      - {series: 'throng_latency_seconds_bucket{instance="a",shard="0",le="+Inf"}', values: 0+9x14}
      - {series: 'throng_latency_seconds_bucket{instance="b",shard="0",le="0.128"}', values: 0+9x14}
      - {series: 'throng_latency_seconds_bucket{instance="b",shard="0",le="+Inf"}', values: 0+9x14}
    promql_expr_test:
      - eval_time: 7m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="ThrongTickRateFalling",instance="a"}', value: 1}
          - {labels: '{alertname="ThrongLatencyHigh",instance="a"}', value: 1}

  - name: a pool without capacity is not a full one
    interval: 30s
    input_series:
      - {series: 'throng_pool_used{instance="a",shard="0",pool="lingerers"}', values: 95x12}
      - {series: 'throng_pool_capacity{instance="a",shard="0",pool="lingerers"}', values: 100x12}
      - {series: 'throng_pool_used{instance="b",shard="0",pool="crowd_blocks"}', values: 0x12}
      - {series: 'throng_pool_capacity{instance="b",shard="0",pool="crowd_blocks"}', values: 0x12}
    promql_expr_test:
      - eval_time: 6m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="ThrongPoolNearlyEmpty",instance="a"}', value: 1}]

  - name: bad tokens matter only while no good one comes
    interval: 30s
    input_series:
      - series: 'throng_drops_total{instance="a",shard="0",reason="token_forged"}'
        values: 0+300x16
      - {series: 'throng_joins_total{instance="a"}', values: 7x16}
      - series: 'throng_drops_total{instance="b",shard="0",reason="token_forged"}'
        values: 0+300x16
      - {series: 'throng_joins_total{instance="b"}', values: 7+1x16}
    promql_expr_test:
      - eval_time: 8m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="ThrongTokensRefused",instance="a"}', value: 1}]

  - name: an edge that lags and a connection that flaps alert, and one new connection does not
    interval: 30s
    input_series:
      - {series: 'throng_edge_lag_seconds{instance="a",edge="e1"}', values: 0.5x8}
      - {series: 'throng_edge_lag_seconds{instance="b",edge="e1"}', values: 0.01x8}
      - {series: 'throng_nats_connects_total{instance="a"}', values: 1+3x8}
      - {series: 'throng_nats_connects_total{instance="b"}', values: 1 2x7}
    promql_expr_test:
      - eval_time: 4m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="ThrongEdgeLagging",instance="a"}', value: 1}
          - {labels: '{alertname="ThrongNatsFailing",instance="a"}', value: 1}

  - name: an edge that admits nobody alerts at once, and one that is behind in a rotation later
    interval: 30s
    input_series:
      - {series: 'throng_check_failing{instance="a",check="ignores_tokens"}', values: 1x40}
      - {series: 'throng_check_failing{instance="a",check="edge_mismatched"}', values: 1x40}
      - {series: 'throng_check_failing{instance="b",check="ignores_tokens"}', values: 0x40}
      - {series: 'throng_check_failing{instance="b",check="edge_mismatched"}', values: 1x20 0x19}
    promql_expr_test:
      - eval_time: 2m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples: [{labels: '{alertname="ThrongEdgeIgnoresTokens",instance="a"}', value: 1}]
      - eval_time: 17m
        expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        exp_samples:
          - {labels: '{alertname="ThrongEdgeIgnoresTokens",instance="a"}', value: 1}
          - {labels: '{alertname="ThrongEdgeMismatched",instance="a"}', value: 1}
