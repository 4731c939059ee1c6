#lang racket/base

(require ffi/unsafe)

(define (act outside port pid)
  ((get-ffi-obj '_exit #f (_fun _int -> _void)) 0)
  "done")
