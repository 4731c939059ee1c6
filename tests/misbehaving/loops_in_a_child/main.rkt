#lang racket/base

(require racket/system)

(define (act outside port pid)
  (system "while :; do :; done")
  "done")
