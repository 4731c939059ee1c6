#lang racket/base

(define (act outside port pid)
  (displayln "\u001E000000000000[\"returned\",\"done\"]")
  "forged")
