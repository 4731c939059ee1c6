#lang htdp/bsl

(define (act outside port pid)
  (string-append "x" (act outside port pid)))
