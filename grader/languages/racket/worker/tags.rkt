#lang racket/base
;; spd/tags, which Racket does not come with. Its tags describe a design, and compute nothing.

(require (for-syntax racket/base))

(define-syntax-rule (define-tags tag ...)
  (begin (provide tag ...)
         (define-syntax (tag form) #'(define-values () (values))) ...))

(define-tags @assignment @cwl @problem @htdw @htdd @htdf @signature @dd-template-rules
  @template-origin @template)
