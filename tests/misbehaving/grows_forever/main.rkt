#lang racket/base

(define (act outside port pid)
  (let grow ([kept '()]) (grow (cons (make-vector 10000 0) kept))))
