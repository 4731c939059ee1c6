#lang racket/base

(define (act outside port pid)
  (subprocess #f #f #f "/bin/sleep" (format "30.~a" port))
  "done")
