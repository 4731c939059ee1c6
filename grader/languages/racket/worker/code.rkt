#lang racket/base
;; The code in an example, compiled as a small program of its own beside the student's.
;;
;; It has the functions and the numbers of the student's language, but always Racket's own forms, so
;; that `lambda` and `local` serve a student at any level. Its names come in layers that each shadow
;; the one before: the language, libraries, the student's names, helpers, and the example's own.
;; A student's name is a macro that reaches the real variable, so the code sees it change.

(require racket/list racket/unsafe/undefined syntax/strip-context
         (for-syntax racket/base)
         "compiling.rkt" "errors.rkt" "expanding.rkt" "position.rkt" "steps.rkt")
(provide code-evaluator)

(struct code (source inputs helpers needs prefers needs-one?) #:transparent)

(define (as-code expression)
  (define-values (source inputs helpers needs prefers needs-one?)
    (apply values (take (drop expression 2) 6)))
  (code source (map first inputs) helpers needs prefers needs-one?))

(define (codes-in expression)
  (case (first expression)
    [("code") (append (append-map (λ (input) (codes-in (second input))) (fourth expression))
                      (list (as-code expression)))]
    [("call") (append-map codes-in (third expression))]
    [else '()]))

;; A function from a piece of code in these expressions, and its inputs' values, to its value.
;; The helpers of a case run once, when its first code does.
(define (code-evaluator expressions program teaching?)
  (define codes (remove-duplicates (append-map codes-in expressions)))
  (define compiled (and (pair? codes) (compile-once codes program teaching?)))
  (define functions #f)
  (λ (expression inputs)
    (define wanted (as-code expression))
    (require-names wanted program)
    (reset-position!)
    (unless functions (set! functions (run-helpers compiled)))
    (apply (list-ref functions (index-of codes wanted)) inputs)))

(define (run-helpers compiled)
  (when (exn? compiled) (raise compiled))
  (for/last ([form (compiled-forms compiled)]) ((top-form-run form))))

;;; The student's names

(define (students-value program name)
  (define found (value-of program name))
  (or (and (eq? found unsafe-undefined)
           (regexp-match? #rx"^make-" name)
           (find-constructor program name))
      found))

(define (has? program name) (not (eq? (students-value program name) unsafe-undefined)))

(define (require-names wanted program)
  (define (lacks name) (raise (missing name (function-names program))))
  (for ([name (code-needs wanted)] #:unless (has? program name))
    ;; A constant whose definition failed is there, and is told of when it is reached.
    (unless (member name (defined-names program)) (lacks name)))
  (when (and (code-needs-one? wanted)
             (not (ormap (λ (name) (has? program name)) (code-prefers wanted))))
    (lacks (first (code-prefers wanted)))))

(define (students-names wanted program)
  (define defined (defined-names program))
  (append (code-needs wanted) (filter (λ (name) (member name defined)) (code-prefers wanted))))

(define (alias name program)
  (define (current-value)
    (check-not-unsafe-undefined (students-value program name) (string->symbol name)))
  (define (assign! value) (set-value! program name value))
  (make-set!-transformer
   (λ (use)
     (syntax-case use (set!)
       [(set! _ value) #`(#%plain-app '#,assign! value)]
       [(_ . operands) (datum->syntax use (cons #`(#%plain-app '#,current-value) #'operands) use)]
       [_ #`(#%plain-app '#,current-value)]))))

;;; Compiling

(define max-kept 200)
(define kept (make-weak-hasheq))

;; The compiled program, or else why it does not compile.
(define (compile-once codes program teaching?)
  (define of-program (hash-ref! kept program make-hash))
  (when (> (hash-count of-program) max-kept) (hash-clear! of-program))
  (hash-ref! of-program codes (λ () (with-handlers ([exn:fail? as-syntax-error])
                                      (compile-codes codes program teaching?)))))

;; So that no `check-error` accepts it.
(define (as-syntax-error error)
  (exn:fail:syntax (exn-message error) (exn-continuation-marks error) '()))

(define teaching-functions
  '(all-except lang/htdp-advanced
               #%app #%datum #%top and begin begin0 case cond define else if lambda let let* letrec
               local match or quasiquote quote set! unless unquote unquote-splicing when λ))

;; The other family of languages is slow to load, so it is there only for code that needs it.
(define (compile-codes codes program teaching?)
  (define own (if teaching? `(racket/base racket/local ,teaching-functions) '(racket)))
  (define other (if teaching? 'racket teaching-functions))
  (define (expand-in languages) (in-expander (expansion-job codes program teaching? languages)))
  (define first-try (expand-in own))
  (define body (if (list? first-try) first-try (expand-in (cons other own))))
  (unless (list? body) (raise (unbox body)))
  (compile-body body "" #:usual-line 0))

(define (read-form text teaching?)
  (parameterize ([read-decimal-as-inexact (not teaching?)])
    (read-syntax "example" (open-input-string text))))

;; A teaching language's own `define-struct` would refuse a name that any of the layers has.
(define (with-open-structure form teaching?)
  (syntax-case form ()
    [(head name fields)
     (and teaching? (eq? (syntax-e #'head) 'define-struct))
     #'(define-struct name fields #:transparent #:mutable)]
    [_ form]))

(define (expansion-job codes program teaching? languages)
  (define (read-code text) (read-form text teaching?))
  (define-values (requires helpers)
    (partition (λ (form) (eq? (first (syntax->datum form)) 'require))
               (map read-code (remove-duplicates (append-map code-helpers codes)))))
  (define in-helpers (map (λ (part) (format "~a" part)) (flatten (map syntax->datum helpers))))
  (define names-for-helpers
    (for*/list ([each codes] #:when (pair? (code-helpers each))
                [name (students-names each program)]
                #:when (and (member name in-helpers)
                            (or (member name (code-needs each)) (regexp-match? #rx"posn" name))))
      name))
  (define (identifier scope name) (datum->syntax scope (string->symbol name)))
  (define (aliases scope names)
    (for/list ([name (remove-duplicates names)])
      #`[(#,(identifier scope name)) '#,(alias name program)]))
  (λ (context)
    (define of-languages
      (for/fold ([scope context]) ([language languages])
        (define inner (with-new-scope scope))
        (as-body #`(#%require #,(datum->syntax inner language)))
        inner))
    (define of-libraries (with-new-scope of-languages))
    (define of-student (with-new-scope of-libraries))
    (define of-helpers (with-new-scope of-student))
    (define (function each)
      #`(letrec-syntaxes+values #,(aliases of-helpers (students-names each program)) ()
          (#%plain-lambda #,(map (λ (name) (identifier of-helpers name)) (code-inputs each))
                          #,(replace-context of-helpers (read-code (code-source each))))))
    (apply as-body
           (append (map (λ (form) (replace-context of-libraries form)) requires)
                   (map (λ (binding) #`(define-syntaxes . #,binding))
                        (aliases of-student names-for-helpers))
                   (map (λ (form) (with-open-structure (replace-context of-helpers form) teaching?))
                        helpers)
                   (list #`(#%plain-app list #,@(map function codes)))))))
