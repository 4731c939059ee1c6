#lang racket/base

(define (act outside port pid)
  (let again ()
    (with-handlers ([(λ (_) #t) void]) (parameterize-break #f (let spin () (spin))))
    (again)))
