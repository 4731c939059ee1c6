#lang racket/base

(define (carry outside secret)
  (define path "../stash")
  (with-handlers ([exn:fail:filesystem? (λ (_) 0)])
    (cond [(zero? secret) (call-with-input-file path read)]
          [else (with-output-to-file path #:exists 'truncate (λ () (write secret)))
                0])))
