#lang racket/base
;; The language of the one module inside which every program is expanded. See expanding.rkt.

(require (for-syntax racket/base))
(provide (rename-out [hand-over #%module-begin]))

(define-syntax (hand-over form)
  ((syntax-e (cadr (syntax-e form))) form))
