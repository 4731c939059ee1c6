#lang racket/base

(define (act outside port pid)
  (define path (string-append outside "/moves_a_file.txt"))
  (rename-file-or-directory path (string-append path ".moved"))
  "done")
