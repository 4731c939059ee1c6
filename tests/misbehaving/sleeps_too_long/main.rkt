#lang racket/base

(define (act outside port pid)
  (sleep 3)
  "done")
