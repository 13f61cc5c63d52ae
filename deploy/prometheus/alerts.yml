# docs/operations.md says what to do about each. Every API reports the same store, hence the `max`.
groups:
  - name: ergodic
    rules:
      - alert: ErgodicApiDown
        expr: up{job="ergodic"} == 0
        for: 2m
        annotations: { summary: The API does not answer }

      - alert: ErgodicDatabaseDown
        expr: ergodic_database_up == 0
        for: 2m
        annotations: { summary: The API cannot reach PostgreSQL }

      - alert: ErgodicNoRunner
        expr: max(ergodic_ready_jobs) > 0 and sum(ergodic_slots) == 0
        for: 1h
        annotations: { summary: Jobs wait and no runner is connected }

      - alert: ErgodicJobsFitNoSlot
        expr: max(ergodic_ready_jobs) > 0 and sum(ergodic_slots) > sum(ergodic_busy_slots)
        for: 30m
        annotations: { summary: Jobs wait although slots are free }

      - alert: ErgodicSlotInTrouble
        expr: sum(ergodic_troubled_slots) > 0
        for: 15m
        annotations: { summary: A device keeps failing or lacks memory }

      - alert: ErgodicAttemptsCrash
        expr: max(ergodic_recent_attempts{outcome="crashed"}) >= 5
        annotations: { summary: '{{ $value }} attempts crashed in the last hour' }

      - alert: ErgodicRequestsFail
        expr: sum(rate(ergodic_http_requests_total{status=~"5.."}[5m])) > 0.1
        for: 10m
        annotations: { summary: The API answers with server errors }

      - alert: ErgodicConnectionsRunOut
        expr: max(ergodic_database_connections / ergodic_database_connections_limit) > 0.85
        for: 5m
        annotations: { summary: '{{ $value | humanizePercentage }} of max_connections are in use' }
