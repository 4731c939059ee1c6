#lang racket/base

(define (act outside port pid)
  (let again () (displayln (make-string 400 #\s)) (again)))
