#lang racket/base

(define (act outside port pid)
  (for/list ([_ 500]) (open-input-file "main.rkt"))
  "done")
