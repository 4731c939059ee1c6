#lang racket/base

(require racket/system)

(define (act outside port pid)
  (system (format "cd / && setsid sleep 30.~a < /dev/null > /dev/null 2>&1 &" port))
  (sleep 0.1)
  "done")
