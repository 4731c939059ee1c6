#lang racket/base
;; The namespace that a program gets from its own anchor, for `eval`.
;;
;; The program is never declared as a module, so this is a top level that has its language, its
;; libraries and its macros, and in which each of its variables is a macro that reaches the real one.

(require (for-syntax racket/base) racket/unsafe/undefined "reading.rkt")
(provide as-seen-by-program reflect-program!)

(define-namespace-anchor anchor)

(define make-program-namespace #f)
(define program-namespace #f)

;; A library's value, or what takes its place.
(define (as-seen-by-program value)
  (if (eq? value namespace-anchor->namespace) anchor->program-namespace value))

(define (anchor->program-namespace given)
  (unless (namespace-anchor? given)
    (raise-argument-error 'namespace-anchor->namespace "namespace-anchor?" given))
  (unless program-namespace (set! program-namespace (make-program-namespace)))
  program-namespace)

;; Forgets what `eval` has defined so far. `get` gives a name's value, and `set` changes it.
(define (reflect-program! program-source names get set)
  (define (make)
    (parameterize ([current-namespace (namespace-anchor->empty-namespace anchor)])
      (namespace-require (source-language program-source))
      (for ([name (names)]) (define-alias name get set))
      (for ([form (source-forms program-source)]
            #:when (memq (head-of form) '(require define-syntax define-syntax-rule)))
        ;; The load has warned of any that fails.
        (with-handlers ([exn:fail? void]) (eval (syntax->datum form))))
      (current-namespace)))
  (set! make-program-namespace make)
  (set! program-namespace #f))

(define (define-alias name get set)
  (define symbol (string->symbol name))
  (define (current-value) (check-not-unsafe-undefined (get name) symbol))
  (define (expand-use use)
    (syntax-case use (set!)
      [(set! _ value) #`('#,set '#,name value)]
      [(_ . operands) (datum->syntax use (cons #`('#,current-value) #'operands) use)]
      [_ #`('#,current-value)]))
  (eval-syntax #`(define-syntaxes (#,(namespace-symbol->identifier symbol))
                   '#,(make-set!-transformer expand-use))))
