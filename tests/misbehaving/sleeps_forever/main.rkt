#lang racket/base

(define (act outside port pid)
  (sleep 600)
  "done")
