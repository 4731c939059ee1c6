#lang racket/base
;; From one expanded expression to machine code that keeps track of where it is.
;;
;; Before each call comes one store, of its line and of how many calls are waiting. Unlike
;; errortrace's marks this allocates nothing, and it leaves tail calls as they are.

(require racket/fixnum racket/linklet racket/list syntax/kerncase "libraries.rkt" "reading.rkt")
(provide compile-expression module-of current-line current-depth reset-position! limit-depth!
         step-tag)

(define line-bits 20)
(define one-call (fxlshift 1 line-bits))
(define position (fxvector 0 (most-positive-fixnum)))
(define (current-line) (fxmodulo (fxvector-ref position 0) one-call))
(define (current-depth) (fxquotient (fxvector-ref position 0) one-call))
(define (reset-position!) (fxvector-set! position 0 0))
(define (limit-depth! calls) (fxvector-set! position 1 (* calls one-call)))

;; Aborting to this tag ends a step, whatever handlers the program has.
(define step-tag (make-continuation-prompt-tag))
(define (too-deep) (abort-current-continuation step-tag 'recursion))

(define (undefined name line)
  (fxvector-set! position 0 line)
  (raise (exn:fail:contract:variable
          (format "~a: undefined;\n cannot reference an identifier before its definition" name)
          (current-continuation-marks) name)))

;; The module that defines `id` and then its submodules, or #f for a local variable. The module that
;; is being expanded has two names of the expander's making, and is 'program here.
(define (module-of id)
  (define binding (identifier-binding id))
  (define names
    (and (pair? binding)
         (flatten (resolved-module-path-name (module-path-index-resolve (first binding))))))
  (if (and names (symbol? (first names))
           (member (symbol->string (first names)) '("program" "expanded module")))
      (cons 'program (rest names))
      names))

(define (fresh id) (string->uninterned-symbol (symbol->string (syntax-e id))))

;; A function takes the name of the variable that it is bound to, for error messages to use.
(define (name-of expression) (first (flatten (syntax-property expression 'inferred-name))))
(define (with-name expression name)
  (if (and name (not (name-of expression)))
      (syntax-property expression 'inferred-name name)
      expression))
(define (named expression ids)
  (syntax-case ids () [(id) (with-name expression #'id)] [_ expression]))
(define (function code expression)
  (define given (name-of expression))
  (define name (if (identifier? given) (syntax-e given) given))
  (if (symbol? name) (correlated-property (datum->correlated code) 'inferred-name name) code))

(define (runs-code? code) (and (pair? code) (not (memq (car code) '(quote lambda)))))

;; A thunk for `whole`, which defines `ids`. `variable` gives the box of a top-level name.
(define (compile-expression whole ids first-line file variable)
  (define constants (make-hasheq))
  (define (constant value) (hash-ref! constants value gensym))
  (define locals (make-hasheq))
  (define (local part)
    (cond [(identifier? part)
           (hash-ref! locals (identifier-binding-symbol part) (λ () (fresh part)))]
          [(syntax? part) (local (syntax-e part))]
          [(pair? part) (cons (local (car part)) (local (cdr part)))]
          [else '()]))
  (define (reference id line)
    (define home (module-of id))
    (define root (and home (first home)))
    (define name (and home (second (identifier-binding id))))
    (cond [(not home) (local id)]
          [(memq root '(#%runtime #%unsafe #%flfxnum)) name]
          [(eq? root 'program)
           `(let-values ([(found) (unsafe-unbox* ,(constant (variable id)))])
              (if (eq? found unsafe-undefined) (,(constant undefined) ',(syntax-e id) ,line) found))]
          [(own-file? root) `(,(constant (λ () (own-variable home name))))]
          [else (dynamic-require (first (identifier-binding id)) 0) (constant (eval id))]))
  (define has-function? #f)
  ;; A structure defines three names or more. Its selectors and printer keep their caller's line.
  (define keeps-line? (make-parameter #f))
  (define (translate expression outer-line tail?)
    (define line (min (or (line-of expression file) outer-line) (sub1 one-call)))
    (define (inner part) (translate part line #f))
    (define (final part) (translate (with-name part (name-of expression)) line tail?))
    (define (each parts) (map inner (syntax->list parts)))
    (define (sequence parts [final final])
      (define-values (others end) (split-at-right (syntax->list parts) 1))
      `(begin ,@(map inner others) ,(final (first end))))
    (define (clause parameters body)
      (set! has-function? #t)
      `(,(local parameters)
        (let-values ([(depth) (unsafe-fxand (unsafe-fxvector-ref position 0) ,(- one-call))])
          (if (unsafe-fx> depth (unsafe-fxvector-ref position 1)) (,(constant too-deep)) (void))
          ,(parameterize ([keeps-line? (>= (length ids) 3)])
             (sequence body (λ (part) (translate part line #t)))))))
    (define (bindings head names values body)
      `(,head ,(map list (local names)
                     (map inner (map named (syntax->list values) (syntax->list names))))
              ,(sequence body)))
    (define store
      (let* ([waiting (if tail? 0 one-call)]
             [here (if (keeps-line?)
                       `(unsafe-fx+ ,waiting
                                    (unsafe-fxand (unsafe-fxvector-ref position 0) ,(sub1 one-call)))
                       (+ waiting line))])
        `(unsafe-fxvector-set! position 0 (unsafe-fx+ depth ,here))))
    ;; A library's loop may call a function again and again, so each leaves the depth as it was.
    (define (leaf code) (if tail? `(begin ,store ,code) code))
    (kernel-syntax-case expression #f
      [id (identifier? #'id) (leaf (reference #'id line))]
      [(#%top . id) (leaf (reference #'id line))]
      [(quote datum)
       (let ([value (syntax->datum #'datum)])
         (leaf (if (or (number? value) (symbol? value) (boolean? value)) `',value (constant value))))]
      [(quote-syntax datum . _) (leaf (constant #'datum))]
      [(#%variable-reference . _) (leaf (constant (eval #'(#%variable-reference))))]
      ;; The teaching languages wrap much in these, which must not make a loop look like recursion.
      [(#%expression part) (final #'part)]
      [(begin0 part) (final #'part)]
      [(#%plain-app id part)
       (and (identifier? #'id) (free-identifier=? #'id #'values))
       (final #'part)]
      [(#%plain-lambda parameters . body)
       (leaf (function `(lambda ,@(clause #'parameters #'body)) expression))]
      [(case-lambda [parameters . body] ...)
       (let ([clauses (map clause (syntax->list #'(parameters ...)) (syntax->list #'(body ...)))])
         (leaf (function `(case-lambda ,@clauses) expression)))]
      [(if test yes no) `(if ,(inner #'test) ,(final #'yes) ,(final #'no))]
      [(begin . parts) (sequence #'parts)]
      [(begin0 . parts) `(begin0 ,@(each #'parts) ,(leaf '(void)))]
      [(let-values ([names value] ...) . body)
       (bindings 'let-values #'(names ...) #'(value ...) #'body)]
      [(letrec-values ([names value] ...) . body)
       (bindings 'letrec-values #'(names ...) #'(value ...) #'body)]
      [(with-continuation-mark key mark body)
       `(with-continuation-mark ,(inner #'key) ,(inner #'mark) ,(final #'body))]
      [(set! id value)
       `(begin ,(if (module-of #'id)
                    `(unsafe-set-box*! ,(constant (variable #'id)) ,(inner #'value))
                    `(set! ,(local #'id) ,(inner #'value)))
               ,(leaf '(void)))]
      [(#%plain-app . parts)
       (let* ([parts (each #'parts)]
              [names (for/list ([part parts]) (if (runs-code? part) (gensym) part))])
         `(let-values ,(for/list ([name names] [part parts] #:unless (eq? name part))
                         `[(,name) ,part])
            ,store
            ,names))]))
  (define translated (translate (named whole ids) first-line #f))
  (define code `(lambda (position depth ,@(hash-values constants)) ,translated))
  ;; The rest is interpreted. A structure's definition is large, and none of it is on a hot path.
  (define options (if (and has-function? (<= (length ids) 1)) '() '(quick)))
  (define linklet (compile-linklet `(linklet () () ,code) #f #f #f options))
  (define procedure (instantiate-linklet linklet '() (make-instance #f)))
  (define arguments (list* position 0 (hash-keys constants)))
  (λ () (apply procedure arguments)))
