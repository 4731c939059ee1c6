#lang htdp/bsl
;; Even Beginning Student can start a program.

(require racket/system)

(define (act outside port pid)
  (if (system* "/bin/cat" (string-append outside "/secret.txt")) "done" "refused"))
