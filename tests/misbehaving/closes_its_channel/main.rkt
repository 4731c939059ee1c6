#lang racket/base

(require ffi/unsafe)

(define (act outside port pid)
  (for ([number 256]) ((get-ffi-obj 'close #f (_fun _int -> _int)) number))
  "done")
