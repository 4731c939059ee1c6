#lang racket/base
;; The language of the one module inside which every program is expanded. See expanding.rkt.

(require (for-syntax racket/base) racket/unsafe/undefined)
(provide (rename-out [hand-over #%module-begin]) #%undefined-unless-valid)

(define-syntax (hand-over form)
  ((syntax-e (cadr (syntax-e form))) form))

;; For exports.rkt: a name may be a real macro's, which has no value.
(define-syntax (#%undefined-unless-valid form)
  (with-handlers ([exn:fail:syntax? (λ (_) #'unsafe-undefined)])
    (local-expand (cadr (syntax->list form)) 'expression '())))
