#lang racket/base
;; What the identifiers of an expanded program refer to.

(require racket/list racket/unsafe/undefined "libraries.rkt")
(provide module-of program-variable? runs-with-program? primitive-name standard-name
         variable-key box-of fresh-name assigned-variables)

;; The module that defines `id` and then its submodules, or #f for a local variable. The module that
;; is being expanded has two names of the expander's making, and is 'program here.
(define (module-of id)
  (define binding (identifier-binding id))
  (define names
    (and (pair? binding)
         (flatten (resolved-module-path-name (module-path-index-resolve (first binding))))))
  (if (and names
           (symbol? (first names))
           (member (symbol->string (first names)) '("program" "expanded module")))
      (cons 'program (rest names))
      names))

(define (defined-in? id modules)
  (define home (and (identifier? id) (module-of id)))
  (and home (memq (first home) modules) #t))

(define (program-variable? part) (defined-in? part '(program)))

;; Whether a variable is the program's, or in another of its files.
(define (runs-with-program? id)
  (define home (module-of id))
  (and home (or (eq? (first home) 'program) (own-file? (first home)))))

;; The name by which the compiler knows one of Racket's primitives, or else #f.
(define (primitive-name part)
  (and (defined-in? part '(#%runtime #%unsafe #%flfxnum))
       (identifier-binding-symbol part)))

;; The name of one of racket/list's predicates or of racket/math's functions, or else #f.
(define (standard-name part)
  (and (identifier? part)
       (member (module-of part) standard-modules)
       (identifier-binding-symbol part)))

(define standard-modules
  (list (list (collection-file-path "list-predicates.rkt" "racket" "private"))
        (list (collection-file-path "math.rkt" "racket"))))

;; Keys are `equal?` just where two identifiers are one variable.
(define (variable-key id) (cons (module-of id) (identifier-binding-symbol id)))

;; The box that holds a top-level variable, in a table by `variable-key`.
(define (box-of id boxes) (hash-ref! boxes (variable-key id) (λ () (box unsafe-undefined))))

(define (fresh-name id) (string->uninterned-symbol (symbol->string (syntax-e id))))

;; A table of the keys of all variables that a `set!` among these forms changes.
(define (assigned-variables forms)
  (define assigned (make-hash))
  (let walk ([part forms])
    (define content (if (syntax? part) (syntax-e part) part))
    (when (pair? content)
      (when (and (identifier? (car content)) (eq? (syntax-e (car content)) 'set!))
        (syntax-case (datum->syntax #f content) ()
          [(_ id _) (identifier? #'id) (hash-set! assigned (variable-key #'id) #t)]
          [_ (void)]))
      (walk (car content))
      (walk (cdr content))))
  assigned)
