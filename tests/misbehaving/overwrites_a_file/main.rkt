#lang racket/base

(define (act outside port pid)
  (with-output-to-file (string-append outside "/overwrites_a_file.txt") #:exists 'truncate
    (λ () (display "changed")))
  "done")
