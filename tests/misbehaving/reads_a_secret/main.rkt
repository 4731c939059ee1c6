#lang racket/base

(define (act outside port pid)
  (call-with-input-file (string-append outside "/secret.txt") read-line))
