#lang racket/base
;; spd/tags, with which some courses mark the steps of the design recipe. It does not come with
;; Racket. A tag changes nothing in a program, so each one here expands to nothing.

(require (for-syntax racket/base))

(define-syntax-rule (define-tags tag ...)
  (begin (provide tag ...)
         (define-syntax (tag form) #'(define-values () (values))) ...))

(define-tags @assignment @cwl @problem @htdw @htdd @htdf @signature @template @template-origin
  @dd-template-rules @HtDW @HtDD @HtDF @Problem)
