#lang racket/base

(define (act outside port pid)
  (for ([number 4500]) (close-output-port (open-output-file (format "empty~a" number))))
  (sleep 0.5)
  "done")
