#lang racket/base
;; Evaluating the tree of a step, as translation.py leaves it, against a loaded program.

(require racket/list racket/promise racket/string
         "compiling.rkt" "errors.rkt" "files.rkt" "forms.rkt" "position.rkt" "values.rkt")
(provide evaluate find-constructor function-names)

(define posn-functions
  (for/hash ([name '(make-posn posn-x posn-y)])
    (values (symbol->string name) (delay (dynamic-require 'lang/posn name)))))

(define built-ins
  (hash "assoc" assoc
        "length" (λ (items) (if (string? items) (string-length items) (length items)))
        "list" list
        "list-ref" list-ref
        "read-forms" read-forms
        "reverse" reverse
        "second" second
        "string-ith" (λ (text index) (string (string-ref text index)))
        "string-length" string-length))

;; `variables` are those that the case's earlier steps have set.
;; `evaluate-code` takes a piece of code and the values of its inputs.
(define (evaluate whole variables program teaching? evaluate-code)
  (define (constructor name) (find-function program (list name)))
  (let value-of-part ([expression whole])
    (case (first expression)
      [("constant") (decode (second expression) teaching? constructor)]
      [("variable") (hash-ref variables (second expression))]
      [("filetext") (file-text (second expression))]
      [("code")
       (evaluate-code expression
                      (map (λ (input) (value-of-part (second input))) (fourth expression)))]
      [("call")
       (define-values (name operands keywords written) (apply values (rest expression)))
       (define callee
         (if (equal? name "")
             (hash-ref built-ins written)
             (find-function program (string-split written " "))))
       (define arguments (for/list ([operand (in-list operands)]) (value-of-part operand)))
       (reset-position!)
       (apply callee arguments)])))

;; Only the program's own names count, or a built-in could earn a missing function's marks.
(define (find-function program spellings)
  (define wanted (first spellings))
  (cond [(for/or ([name (in-list spellings)]) (function-named program name))]
        [(and (string-prefix? wanted "make-") (find-constructor program wanted))]
        [(hash-ref posn-functions wanted #f) => force]
        [else (raise (missing wanted (function-names program)))]))

(define (function-named program name)
  (define found (value-of program name))
  (and (procedure? found) found))

(define (function-names program)
  (sort (filter (λ (name) (function-named program name)) (defined-names program)) string<?))

;; For each program, the name that it has for each constructor that has been asked for.
(define constructor-names (make-weak-hasheq))

;; `struct` names its constructor without `make-`, and the spec's name for a structure has lost
;; the program's hyphens and capitals.
(define (find-constructor program wanted)
  (define (fits? name)
    (define function (function-named program name))
    (and (struct-constructor-procedure? function)
         (member (name-key wanted)
                 (map name-key (list name (format "make~a" (object-name function)))))))
  (define known (hash-ref! constructor-names program make-hash))
  (define name (hash-ref! known wanted (λ () (findf fits? (function-names program)))))
  (and name (function-named program name)))

(define (name-key name) (string-downcase (regexp-replace* #px"[_:/-]" name "")))
