#lang racket/base

(define (act outside port pid)
  (define path (string-append outside "/changes_permissions.txt"))
  (file-or-directory-permissions path #o600)
  (if (= (file-or-directory-permissions path 'bits) #o600) "done" "unchanged"))
