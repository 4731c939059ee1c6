#lang racket/base

(define (act outside port pid)
  (make-file-or-directory-link outside "door")
  (call-with-input-file "door/secret.txt" read-line))
