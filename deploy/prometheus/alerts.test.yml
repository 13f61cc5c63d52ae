# promtool test rules alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a busy service that is well
    interval: 1m
    input_series:
      - { series: 'up{job="ergodic"}', values: 1+0x90 }
      - { series: ergodic_database_up, values: 1+0x90 }
      - { series: ergodic_ready_jobs, values: 500+0x90 }
      - { series: 'ergodic_slots{backend="cuda"}', values: 8+0x90 }
      - { series: 'ergodic_busy_slots{backend="cuda"}', values: 8+0x90 }
      - { series: 'ergodic_recent_attempts{outcome="crashed"}', values: 1+0x90 }
      - { series: 'ergodic_http_requests_total{status="404"}', values: 0+60x90 }
      - { series: ergodic_database_connections, values: 100+0x90 }
      - { series: ergodic_database_connections_limit, values: 297+0x90 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 90m, exp_samples: [] }

  - name: a service in every kind of trouble, and then with no runner
    interval: 1m
    input_series:
      - { series: 'up{job="ergodic"}', values: 0+0x150 }
      - { series: ergodic_database_up, values: 0+0x150 }
      - { series: ergodic_ready_jobs, values: 500+0x150 }
      - { series: 'ergodic_slots{backend="cuda"}', values: 8+0x60 0+0x90 }
      - { series: 'ergodic_busy_slots{backend="cuda"}', values: 0+0x150 }
      - { series: 'ergodic_troubled_slots{backend="cuda"}', values: 1+0x150 }
      - { series: 'ergodic_recent_attempts{outcome="crashed"}', values: 5+0x150 }
      - { series: 'ergodic_http_requests_total{status="503"}', values: 0+60x150 }
      - { series: ergodic_database_connections, values: 290+0x150 }
      - { series: ergodic_database_connections_limit, values: 297+0x150 }
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing", alertname!="ErgodicNoRunner"})
        eval_time: 45m
        exp_samples: [{ value: 7 }]
      - expr: count(ALERTS{alertstate="firing", alertname="ErgodicNoRunner"})
        eval_time: 140m
        exp_samples: [{ value: 1 }]
