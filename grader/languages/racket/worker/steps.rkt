#lang racket/base
;; Evaluating the tree of a step, as translation.py leaves it, against a loaded program.

(require racket/list racket/promise racket/string
         "compiling.rkt" "data.rkt" "errors.rkt" "forms.rkt" "translating.rkt")
(provide evaluator)

(define posn-functions
  (for/hash ([name '(make-posn posn-x posn-y)])
    (values (symbol->string name) (delay (dynamic-require 'lang/posn name)))))

(define built-ins
  (hash "read-forms" read-forms "list" list "second" second "assoc" assoc "reverse" reverse
        "list-ref" list-ref
        "length" (λ (items) (if (string? items) (string-length items) (length items)))
        "string-length" string-length
        "string-ith" (λ (text index) (string (string-ref text index)))))

(define (name-key name) (string-downcase (regexp-replace* #px"[_:/-]" name "")))

;; The function from an expression and its case's variables to its value.
(define (evaluator program teaching? run-program)
  (define (function name)
    (define found (and name (value-of program name)))
    (and found (procedure? (unbox found)) (unbox found)))
  (define (functions) (sort (filter function (hash-keys (compiled-names program))) string<?))
  ;; `struct` names its constructor without `make-`, and the spec's name for a structure has lost
  ;; the program's hyphens and capitals.
  (define constructors (make-hash))
  (define (constructor wanted)
    (define (fits? name)
      (and (struct-constructor-procedure? (function name))
           (member (name-key wanted)
                   (map name-key (list name (format "make~a" (object-name (function name))))))))
    (and (string-prefix? wanted "make-")
         (function (hash-ref! constructors wanted (λ () (findf fits? (functions)))))))
  ;; Only the program's own names count, or a built-in could earn a missing function's marks.
  (define (defined spellings)
    (cond [(ormap function spellings)]
          [(constructor (first spellings))]
          [(hash-ref posn-functions (first spellings) #f) => force]
          [else (raise (missing (first spellings) (functions)))]))
  (define exactness (if teaching? 'decimal-as-exact 'decimal-as-inexact))
  (define (build value)
    (cond
      [(decimal? value) (string->number (decimal-text value) 10 'number-or-false exactness)]
      [(not (pair? value)) value]
      [else
       (define content (second value))
       (case (first value)
         [("list") (map build content)]
         [("record") (apply (defined (list content)) (map build (third value)))]
         [("symbol") (string->symbol content)]
         [("char") (string-ref content 0)]
         [("ratio") (/ content (third value))]
         [("huge") (string->number content 16)]
         [("bytes") (apply bytes (for/list ([pair (regexp-match* #rx".." content)])
                                   (string->number pair 16)))]
         [else (inexact-from content)])]))
  (define (evaluate expression variables)
    (case (first expression)
      [("constant") (build (second expression))]
      [("variable") (hash-ref variables (second expression))]
      [("program") (run-program)]
      [else
       (define-values (name parts keywords written) (apply values (rest expression)))
       (define callee
         (if (equal? name "") (hash-ref built-ins written) (defined (string-split written " "))))
       (define arguments (for/list ([part (in-list parts)]) (evaluate part variables)))
       (reset-position!)
       (apply callee arguments)]))
  evaluate)
