#lang racket/base

(define (act outside port pid)
  (let again () (write-bytes (make-bytes 4096 120) (current-error-port)) (again)))
