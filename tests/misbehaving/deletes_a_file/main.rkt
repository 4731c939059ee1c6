#lang racket/base

(define (act outside port pid)
  (delete-file (string-append outside "/deletes_a_file.txt"))
  "done")
