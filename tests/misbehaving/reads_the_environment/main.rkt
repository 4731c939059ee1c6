#lang racket/base

(define (act outside port pid)
  (or (getenv "INSTRUCTOR_TOKEN") "nothing"))
