#lang racket/base
;; How a suite's names come to stand for the program's.

(require (for-syntax racket/base lang/private/firstorder))
(provide define-aliases)

;; Each target is one of the program's identifiers, or a thunk that raises why there is none.
(define-syntax (define-aliases form)
  (syntax-case form ()
    [(_ [name target] ...)
     #`(define-syntaxes (name ...)
         (make-aliases (quote-syntax #,(map as-value (syntax->list #'(target ...))))))]))

(begin-for-syntax
  ;; A function of Beginning Student is a macro that only lets itself be called.
  (define (as-value target)
    (if (identifier? target) (first-order->higher-order target) target))

  (define (make-aliases targets)
    (apply values
           (for/list ([target (syntax->list targets)])
             (if (identifier? target)
                 (make-rename-transformer target)
                 (λ (use) #`(#%plain-app '#,target)))))))
