#lang htdp/bsl

(define (act outside port pid)
  (act outside port pid))
