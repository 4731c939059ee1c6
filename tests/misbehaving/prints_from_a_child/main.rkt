#lang racket/base

(require racket/system)

(define (act outside port pid)
  (system "yes")
  "done")
