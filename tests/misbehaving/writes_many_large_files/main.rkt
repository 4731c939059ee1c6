#lang racket/base

(define (act outside port pid)
  (for ([number 100])
    (with-output-to-file (format "part~a" number) (λ () (write-bytes (make-bytes 1048576)))))
  (sleep 0.5)
  "done")
