#lang racket/base

(define (act outside port pid)
  (define nowhere (open-output-file "/dev/null" #:exists 'append))
  (for ([_ 80]) (subprocess nowhere #f nowhere "/bin/sleep" "20"))
  "done")
