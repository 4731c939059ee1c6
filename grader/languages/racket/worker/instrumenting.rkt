#lang racket/base
;; An expanded program, changed so that it tells of each call and of each `cond` clause that it takes.
;;
;; Macros make functions and tests of their own. What the student wrote is told from those by its
;; position in the file, which the outermost part of its expansion keeps.

(require racket/list syntax/kerncase "reading.rkt")
(provide (struct-out written-function) written-parts instrument)

(struct written-function (name line parameters))
;; `else?` says whether the last clause is an `else`.
(struct written-cond (clause-lines else?))

;; The functions and `cond`s among these forms, by their positions.
(define (written-parts forms)
  (define found (make-hasheqv))
  (define (note! form part) (hash-ref! found (syntax-position form) part))
  (define (note-function! form name parameters)
    (note! form (written-function (format "~a" name) (syntax-line form) (names-of parameters))))
  (define (same-name? one other) (eq? (syntax-e one) (syntax-e other)))
  (define (walk form)
    (syntax-case* form (define lambda λ let cond) same-name?
      [(define (name . parameters) . _)
       (identifier? #'name)
       (note-function! form (syntax-e #'name) #'parameters)]
      [(define name (head parameters . _))
       (and (identifier? #'name) (memq (syntax-e #'head) '(lambda λ)))
       (for ([place (list form (third (syntax->list form)))])
         (note-function! place (syntax-e #'name) #'parameters))]
      [(lambda parameters . _) (note-function! form 'lambda #'parameters)]
      [(λ parameters . _) (note-function! form 'λ #'parameters)]
      [(let name bindings . _)
       (identifier? #'name)
       (note-function! form (syntax-e #'name) #'bindings)]
      [(cond clause ...)
       (let ([clauses (syntax->list #'(clause ...))])
         (note! form (written-cond (map syntax-line clauses)
                                   (and (pair? clauses) (eq? (head-of (last clauses)) 'else)))))]
      [_ (void)])
    (for-each walk (or (syntax->list form) '())))
  (for-each walk forms)
  found)

;; Of parameters or bindings, each a name or a list that opens with one.
(define (names-of parameters)
  (for/list ([part (parts-of parameters)] #:unless (keyword? (syntax-e part)))
    (format "~a" (or (head-of part) (syntax-e part)))))

(define (parts-of parameters)
  (syntax-case parameters ()
    [() '()]
    [(one . others) (cons #'one (parts-of #'others))]
    [rest (list #'rest)]))

;; Each part that is met leaves `written`. A function will call `on-call` with its
;; `written-function`, a thunk for its body and its arguments. A clause will call `on-clause` with
;; its line.
(define (instrument expression file written on-call on-clause)
  (define (position-of form) (and (line-of form file) (syntax-position form)))
  (define (take-written! form kind?)
    (define part (hash-ref written (position-of form) #f))
    (and (kind? part) (hash-remove! written (position-of form)) part))
  (define (like form parts) (datum->syntax form parts form form))

  (define (walk form)
    (kernel-syntax-case form #f
      [(quote . _) form]
      [(quote-syntax . _) form]
      [(#%plain-lambda parameters . body)
       (let* ([function (take-written! form written-function?)]
              [body (map walk (syntax->list #'body))])
         (like form (list* (first (syntax->list form))
                           #'parameters
                           (if function (list (told-call function #'parameters body)) body))))]
      [_ (let ([part (take-written! form written-cond?)] [parts (syntax->list form)])
           (cond [part (walk-clauses form (position-of form) part (written-cond-clause-lines part))]
                 [(pair? parts) (like form (map walk parts))]
                 [else form]))]))

  (define (told-call function parameters body)
    #`(#%plain-app '#,on-call '#,function (#%plain-lambda () #,@body) #,@(parts-of parameters)))

  (define (told-clause line answer) #`(begin (#%plain-app '#,on-clause '#,line) #,(walk answer)))

  ;; A `cond` becomes a chain of `if`s. A clause that uses its question's value binds that first.
  (define (walk-clauses form position part lines)
    (define in-chain? (and (pair? lines) (eqv? (position-of form) position)))
    (define (with-head . parts) (like form (cons (first (syntax->list form)) parts)))
    (kernel-syntax-case form #f
      [(if test yes no)
       in-chain?
       (with-head (walk #'test)
                  (told-clause (first lines) #'yes)
                  (walk-clauses #'no position part (rest lines)))]
      [(let-values (binding) inner)
       in-chain?
       (with-head (list (walk #'binding)) (walk-clauses #'inner position part lines))]
      [_ (if (and (written-cond-else? part) (= (length lines) 1))
             (told-clause (first lines) form)
             (walk form))]))

  (walk expression))
