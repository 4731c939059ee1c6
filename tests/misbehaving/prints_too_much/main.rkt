#lang racket/base

(define (act outside port pid)
  (write-bytes (make-bytes 3000000 120))
  "done")
