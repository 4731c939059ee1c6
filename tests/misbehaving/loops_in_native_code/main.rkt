#lang racket/base

(require ffi/unsafe/atomic)

(define (act outside port pid)
  (start-atomic)
  (regexp-match #px"(a+)+$" (string-append (make-string 80 #\a) "b"))
  "done")
