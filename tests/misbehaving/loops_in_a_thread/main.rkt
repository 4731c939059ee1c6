#lang racket/base

(define (act outside port pid)
  (thread-wait (thread (λ () (let spin () (spin)))))
  "done")
