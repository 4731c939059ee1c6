#lang racket/base

(define (act outside port pid)
  (define end (+ (current-process-milliseconds) 600))
  (let spin () (when (< (current-process-milliseconds) end) (spin)))
  "done")
