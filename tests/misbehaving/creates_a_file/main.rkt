#lang racket/base

(define (act outside port pid)
  (close-output-port (open-output-file (string-append outside "/creates_a_file.txt.new")))
  "done")
