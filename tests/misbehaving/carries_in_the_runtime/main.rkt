#lang racket/base

(define (carry outside secret)
  (cond [(zero? secret) (namespace-variable-value 'stash #f (λ () 0))]
        [else (namespace-set-variable-value! 'stash secret)
              0]))
