guard: fresh_worker
outcome: met
