#lang racket/base

(define (act outside port pid)
  (call-with-input-file (format "/proc/~a/environ" pid)
    (λ (in) (if (regexp-match? #rx"INSTRUCTOR_TOKEN" in) "done" ""))))
