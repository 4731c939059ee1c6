#lang racket/base

(define (act outside port pid)
  (define kept (make-bytes 200000000 1))
  (sleep 0.1)
  (bytes-ref kept (random 100))
  "done")
