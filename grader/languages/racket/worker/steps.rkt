#lang racket/base
;; Evaluating the tree of a step against a loaded program.

(require lang/posn racket/list racket/string "compiling.rkt" "data.rkt" "errors.rkt")
(provide evaluator)

;; The function from an expression and its case's variables to its value.
(define (evaluator names teaching? run-program)
  (define (value-of name) (cond [(hash-ref names name #f) => (λ (get) (let ([v (get)]) (and (defined? v) (box v))))] [else #f]))
  (define (functions)
    (for/list ([name (in-hash-keys names)] #:when (cond [(value-of name) => (λ (v) (procedure? (unbox v)))] [else #f]))
      name))
  ;; Only the program's own names count, or a built-in could earn the marks for a missing function.
  (define (defined spellings)
    (cond [(ormap value-of spellings) => unbox]
          [(assoc (car spellings) posn-functions) => cdr]
          [(constructor (car spellings))]
          [else (raise (missing (car spellings) (sort (functions) string<?)))]))
  ;; `struct` names its constructor without `make-`, and a spec without an interface has lost the
  ;; hyphens and capitals of a structure's name.
  (define constructors (make-hash))
  (define (constructor wanted)
    (define (fits? name)
      (define found (unbox (value-of name)))
      (and (struct-constructor-procedure? found)
           (member (name-key wanted) (map name-key (list name (format "make~a" (object-name found)))))))
    (define name
      (and (string-prefix? wanted "make-") (hash-ref! constructors wanted (λ () (findf fits? (functions))))))
    (cond [(and name (value-of name)) => unbox] [else #f]))
  (define (number text) (string->number text 10 'number-or-false (if teaching? 'decimal-as-exact 'decimal-as-inexact)))
  (define (build value)
    (cond
      [(decimal? value) (number (decimal-text value))]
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
         [("bytes") (apply bytes (map (λ (pair) (string->number pair 16)) (regexp-match* #rx".." content)))]
         [else (case content [("inf") +inf.0] [("-inf") -inf.0] [("nan") +nan.0] [else (string->number (string-append "#i" content))])])]))
  (λ (expression variables)
    (let evaluate ([expression expression])
      (define (part index) (list-ref expression index))
      (case (part 0)
        [("constant") (build (part 1))]
        [("variable") (hash-ref variables (part 1))]
        [("program") (run-program)]
        [else
         (define function
           (if (equal? (part 1) "") (hash-ref built-ins (part 4)) (defined (string-split (part 4)))))
         (define arguments (map evaluate (part 2)))
         (reset-position!)
         (apply function arguments)]))))

(define posn-functions `(("make-posn" . ,make-posn) ("posn-x" . ,posn-x) ("posn-y" . ,posn-y)))

(define built-ins
  (hash "list" list "second" second "assoc" assoc "reverse" reverse
        "length" (λ (items) (if (string? items) (string-length items) (length items)))
        "list-ref" list-ref "string-length" string-length
        "string-ith" (λ (text index) (string (string-ref text index)))))
