#lang racket/base

(define (act outside port pid)
  (sleep 5)
  "done")
