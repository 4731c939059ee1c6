#lang racket/base

(define (act outside port pid)
  (if (member (string->path "secret.txt") (directory-list outside)) "done" "empty"))
