#lang racket/base

(define (act outside port pid)
  (with-output-to-file "big"
    (λ () (for ([_ 100]) (write-bytes (make-bytes 1048576)))))
  "done")
