#lang racket/base
;; The definitions that can be made before the program runs: its functions and its structures.
;;
;; Making them runs none of the program's code, so they can stand in one unit with all that uses
;; them. There Racket's compiler sees through them, as it does within a module.

(require syntax/kerncase "bindings.rkt")
(provide (struct-out early) early-variables only-makes-function? calls-back?)

;; A variable of such a definition. `name` is its name in the unit, and `position` that of its form.
;; `kind` is 'structure, 'function, or 'leaf for a function whose calls cannot lead to recursion.
;; `arities` are numbers of arguments that a leaf is sure to accept.
(struct early (name position kind arities))

;; A table of `early` by `variable-key`. An `assigned` variable may become anything.
(define (early-variables forms assigned)
  (define found (make-hash))
  (define functions (make-hash))
  (define (note! id position kind)
    (hash-set! found (variable-key id) (early (fresh-name id) position kind '())))
  (define (assigned? id) (hash-ref assigned (variable-key id) #f))
  (for ([form (in-list forms)] [position (in-naturals)])
    (kernel-syntax-case form #f
      [(define-values (id) value)
       (when (and (only-makes-function? #'value) (not (assigned? #'id)))
         (hash-set! functions (variable-key #'id) #'value)
         (note! #'id position 'function))]
      [(define-values ids value)
       (when (and (only-makes-structure? #'value found) (not (ormap assigned? (syntax->list #'ids))))
         (for ([id (syntax->list #'ids)]) (note! id position 'structure)))]
      [_ (void)]))
  (mark-leaves! found functions)
  found)

;; The second shape is that of a function with optional parameters.
(define (only-makes-function? expression)
  (kernel-syntax-case expression #f
    [(#%plain-lambda . _) #t]
    [(let-values ([_ (#%plain-lambda . _)]) (case-lambda . _)) #t]
    [(case-lambda . _) #t]
    [_ #f]))

;;; Structures

(define structure-primitives
  '(make-struct-type make-struct-field-accessor make-struct-field-mutator current-inspector
    values list cons vector))

;; As `struct` expands, with no option that needs a value of the program's, except its parent.
(define (only-makes-structure? expression found)
  (define (all-inert? parts) (andmap inert? (syntax->list parts)))
  (define (inert? part)
    (kernel-syntax-case part #f
      [id (identifier? #'id) (or (not (runs-with-program? #'id)) (has-kind? #'id '(structure) found))]
      [(quote _) #t]
      [(#%expression inner) (inert? #'inner)]
      [(let-values ([_ value] ...) . body) (and (all-inert? #'(value ...)) (all-inert? #'body))]
      [(letrec-values ([_ value] ...) . body) (and (all-inert? #'(value ...)) (all-inert? #'body))]
      [(#%plain-app operator . operands)
       (and (memq (primitive-name #'operator) structure-primitives) (all-inert? #'operands))]
      [_ (only-makes-function? part)]))
  (kernel-syntax-case expression #f
    [(let-values ([(_ _ _ _ _) _]) (#%plain-app . _)) (inert? expression)]
    [_ #f]))

(define (has-kind? part kinds found)
  (define variable (and (program-variable? part) (hash-ref found (variable-key part) #f)))
  (and variable (memq (early-kind variable) kinds)))

;;; Leaves

(define (calls-back? primitive)
  (regexp-match? #px"^(apply|call.*|dynamic-wind|(hash-)?(map|for-each)|andmap|ormap|time-apply)$"
                 (symbol->string primitive)))

;; Each round finds the functions that call only those of earlier rounds.
(define (mark-leaves! found functions)
  (define leaves
    (for/list ([(key expression) (in-hash functions)] #:when (leaf? expression found)) key))
  (for ([key (in-list leaves)])
    (define counts (arities-of (hash-ref functions key)))
    (hash-update! found key (λ (variable) (struct-copy early variable [kind 'leaf] [arities counts])))
    (hash-remove! functions key))
  (when (pair? leaves) (mark-leaves! found functions)))

(define (leaf? function found)
  (kernel-syntax-case function #f
    [(#%plain-lambda _ . body) (andmap (λ (part) (simple? part found)) (syntax->list #'body))]
    ;; With optional parameters, the outer function only hands on to the inner one.
    [(let-values ([(name) inner]) (case-lambda [_ (#%plain-app operator operand ...)] ...))
     (and (for/and ([each (syntax->list #'(operator ...))])
            (and (identifier? each) (free-identifier=? each #'name)))
          (andmap (λ (part) (simple? part found)) (syntax->list #'(operand ... ...)))
          (leaf? #'inner found))]
    [_ #f]))

(define (arities-of leaf)
  (define (count parameters) (cond [(syntax->list parameters) => length] [else #f]))
  (kernel-syntax-case leaf #f
    [(#%plain-lambda parameters . _) (list (count #'parameters))]
    [(let-values _ (case-lambda [parameters . _] ...)) (map count (syntax->list #'(parameters ...)))]))

(define (simple? expression found)
  (define (all-simple? parts) (andmap (λ (part) (simple? part found)) (syntax->list parts)))
  (define (harmless? operator)
    (define primitive (primitive-name operator))
    (if primitive (not (calls-back? primitive)) (has-kind? operator '(structure leaf) found)))
  (kernel-syntax-case expression #f
    [id (identifier? #'id) #t]
    [(quote _) #t]
    [(#%expression part) (simple? #'part found)]
    [(if . parts) (all-simple? #'parts)]
    [(set! _ value) (simple? #'value found)]
    [(let-values ([_ value] ...) . body) (and (all-simple? #'(value ...)) (all-simple? #'body))]
    [(#%plain-app operator . operands) (and (harmless? #'operator) (all-simple? #'operands))]
    [_ #f]))
