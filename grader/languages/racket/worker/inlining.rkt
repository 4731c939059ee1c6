#lang racket/base
;; The definitions that are worth writing out at their calls: structures, and very small functions.
;;
;; Racket does this within a module. Here each form is compiled alone, so without it a tight loop
;; would be many times slower than the student has seen it run.

(require racket/linklet racket/list syntax/kerncase "bindings.rkt")
(provide (struct-out small-function) (struct-out structure-operation)
         inlinable-definitions defines-structure?)

(struct small-function (arity expression))
;; `kind` is 'constructor, 'predicate, 'accessor or 'mutator, and `type` the identifier of the
;; structure type. `field` is an index, or for a constructor the number of fields.
(struct structure-operation (kind type arity field))
;; Counts include the parent's fields.
(struct layout (first-own-field field-count guarded?))

(define max-small-function-parts 40)

;; Racket's compiler uses these two itself, but does not promise to keep them.
(define has-record-primitives?
  (with-handlers ([exn:fail? (λ (_) #f)])
    (define linklet (compile-linklet '(linklet () () (list record? unsafe-struct))))
    (andmap procedure? (instantiate-linklet linklet '() (make-instance #f)))))

;; A table from a variable's key to what it is. An `assigned` variable may become anything.
(define (inlinable-definitions forms assigned)
  (define found (make-hash))
  (define layouts (make-hash))
  (define (note! id definition)
    (when (and definition (not (hash-ref assigned (variable-key id) #f)))
      (hash-set! found (variable-key id) definition)))
  (for ([form forms])
    (kernel-syntax-case form #f
      [(define-values (id) value) (note! #'id (as-small-function #'value))]
      [(define-values ids value)
       (for ([id (syntax->list #'ids)]
             [operation (structure-operations (syntax->list #'ids) #'value layouts)])
         (note! id operation))]
      [_ (void)]))
  found)

(define (as-small-function expression)
  (kernel-syntax-case expression #f
    [(#%plain-lambda (parameter ...) body)
     (and (<= (length (flatten (syntax->datum #'body))) max-small-function-parts)
          (calls-only-primitives? #'body)
          (small-function (length (syntax->list #'(parameter ...))) expression))]
    [_ #f]))

(define (calls-only-primitives? expression)
  (define (all? parts) (andmap calls-only-primitives? (syntax->list parts)))
  (kernel-syntax-case expression #f
    [id (identifier? #'id) #t]
    [(quote _) #t]
    [(if . parts) (all? #'parts)]
    [(let-values ([_ value] ...) . body) (and (all? #'(value ...)) (all? #'body))]
    [(#%plain-app operator . operands) (and (primitive-name #'operator) (all? #'operands))]
    [_ #f]))

(define (defines-structure? expression)
  (and (memq 'make-struct-type (flatten (syntax->datum expression))) #t))

;; One for each of `ids`, where `expression` is just as `struct` expands, and else none.
(define (structure-operations ids expression layouts)
  (kernel-syntax-case expression #f
    [(let-values ([(_ _ _ _ _) making]) (#%plain-app _ _ _ _ . field-operations))
     (let ([shape (and has-record-primitives? (layout-of #'making layouts))]
           [type (first ids)])
       (cond
         [shape
          (define count (layout-field-count shape))
          (hash-set! layouts (variable-key type) shape)
          (list* #f
                 (and (not (layout-guarded? shape))
                      (structure-operation 'constructor type count count))
                 (structure-operation 'predicate type 1 #f)
                 (for/list ([each (syntax->list #'field-operations)])
                   (field-operation each type (layout-first-own-field shape))))]
         [else '()]))]
    [_ '()]))

(define (layout-of making layouts)
  (kernel-syntax-case making #f
    [(let-values () inner) (layout-of #'inner layouts)]
    [(#%plain-app make _ parent (quote count) (quote 0) _ _ _ (quote #f) _ guard _)
     (eq? (primitive-name #'make) 'make-struct-type)
     (let ([inherited (cond [(absent? #'parent) (layout 0 0 #f)]
                            [(identifier? #'parent) (hash-ref layouts (variable-key #'parent) #f)]
                            [else #f])])
       (and inherited
            (layout (layout-field-count inherited)
                    (+ (layout-field-count inherited) (syntax-e #'count))
                    (or (layout-guarded? inherited) (not (absent? #'guard))))))]
    [_ #f]))

(define (absent? argument) (equal? (syntax->datum argument) ''#f))

(define (field-operation expression type first-field)
  (kernel-syntax-case expression #f
    [(#%plain-app make _ (quote index) . _)
     (let ([field (λ () (+ first-field (syntax-e #'index)))])
       (case (primitive-name #'make)
         [(make-struct-field-accessor) (structure-operation 'accessor type 1 (field))]
         [(make-struct-field-mutator) (structure-operation 'mutator type 2 (field))]
         [else #f]))]
    [_ #f]))
