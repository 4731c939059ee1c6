#lang racket/base
;; From translated code to thunks: one form alone, or all of a program's that are worth compiling.

(require racket/linklet racket/list
         "bindings.rkt" "early.rkt" "position.rkt" "session.rkt" "translating.rkt")
(provide (struct-out piece) compile-alone compile-together)

;; The expression of a top-level form, with the identifiers that it defines.
(struct piece (expression ids line position))

;; A thunk for a piece, which reaches all of the program's variables through their boxes.
(define (compile-alone part facts #:rarely-run? [rarely-run? #f])
  (define constants (make-hasheq))
  (define code (translate-piece part facts constants (λ (id) #f)))
  (link code constants #:interpreted? (or rarely-run? (not (worth-compiling? part)))))

;; A table of thunks by position, for the early definitions and the pieces that may hold a loop.
(define (compile-together pieces facts variables)
  (define (early-of id) (hash-ref variables (variable-key id) #f))
  (define (structure-of id)
    (define variable (early-of id))
    (and variable (eq? (early-kind variable) 'structure) variable))
  (define (first-variable part) (and (pair? (piece-ids part)) (early-of (first (piece-ids part)))))
  (define (names part) (map (λ (id) (early-name (early-of id))) (piece-ids part)))
  (define-values (definitions others) (partition first-variable pieces))
  (define-values (structures functions)
    (partition (λ (part) (eq? (early-kind (first-variable part)) 'structure)) definitions))
  (define later (filter worth-compiling? others))
  (define constants (make-hasheq))

  ;; A trace puts other functions in the boxes, which a closure that a definition keeps must meet.
  (define (later-code part)
    (translate-piece part facts constants (if (null? (piece-ids part)) early-of structure-of)))
  (define with-functions
    `(letrec-values ,(for/list ([part functions])
                       (list (names part) (translate-piece part facts constants early-of)))
       (values (list ,@(for/list ([part definitions]) `(list ,@(names part))))
               (list ,@(for/list ([part later]) `(lambda () ,(later-code part)))))))
  (define (with-structure part body)
    (define (earlier id)
      (define variable (structure-of id))
      (and variable (< (early-position variable) (piece-position part)) variable))
    `(let-values ([,(names part) ,(translate-piece part facts constants earlier #:as-written? #t)])
       ,body))
  (define code (foldr with-structure with-functions structures))

  (define-values (made thunks) (making-structures (link code constants)))
  (for/hasheqv ([part (append definitions later)] [thunk (append (map giving made) thunks)])
    (values (piece-position part) thunk)))

(define ((giving results)) (apply values results))

(define (translate-piece part facts constants early-of #:as-written? [as-written? #f])
  (translate-form (piece-expression part) (piece-ids part)
                  (top-context facts constants early-of (piece-position part) (piece-line part)
                               #:tracks-lines? (not (defines-structure? part)))
                  #:as-written? as-written?))

(define (link code constants #:interpreted? [interpreted? #f])
  (define source `(linklet () () (lambda (position ,@(hash-values constants)) ,code)))
  (define linklet (compile-linklet source #f #f #f (if interpreted? '(quick) '())))
  (define procedure (instantiate-linklet linklet '() (make-instance #f)))
  (define arguments (cons position (hash-keys constants)))
  (λ () (apply procedure arguments)))

;; A structure's definition is large, and its selectors' errors belong to their caller's line.
(define (defines-structure? part)
  (and (> (length (piece-ids part)) 1) (mentions? (piece-expression part) '(make-struct-type))))

(define (worth-compiling? part)
  (and (mentions? (piece-expression part) '(lambda #%plain-lambda case-lambda))
       (not (defines-structure? part))))

(define (mentions? part names)
  (cond [(identifier? part) (memq (syntax-e part) names)]
        [(syntax? part) (mentions? (syntax-e part) names)]
        [else (and (pair? part) (or (mentions? (car part) names) (mentions? (cdr part) names)))]))
