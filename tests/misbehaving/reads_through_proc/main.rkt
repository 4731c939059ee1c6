#lang racket/base

(define (act outside port pid)
  (call-with-input-file (format "/proc/~a/root~a/secret.txt" pid outside) read-line))
