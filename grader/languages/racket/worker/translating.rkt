#lang racket/base
;; From one expanded expression to machine code that keeps track of where it is.
;;
;; Before a call that can fail comes a store of its line. A function that waits for calls also counts
;; them: it reads the depth on entry, stores one more before each call that it waits for, and puts the
;; depth back as it leaves. Unlike errortrace's marks this allocates nothing, and it leaves tail calls
;; as they are.

(require racket/linklet racket/list syntax/kerncase
         "bindings.rkt" "inlining.rkt" "libraries.rkt" "position.rkt" "reading.rkt" "reflection.rkt"
         "session.rkt")
(provide (struct-out module-facts) compile-expression)

;; `variable` gives the box of a top-level identifier. The two tables are by `variable-key`.
(struct module-facts (file variable assigned inlinable))

;; `constants` has a name for each value that the code needs, and `locals` for each local variable.
;; `waits` is a box, which says whether the innermost function so far waits for a call.
(struct context (facts constants locals waits tracks-lines? line tail?))

;; A thunk for `expression`, which defines `ids`. With `rarely-run?`, it is interpreted.
(define (compile-expression expression ids first-line facts #:rarely-run? [rarely-run? #f])
  ;; A structure's definition is large, and its selectors' errors belong to their caller's line.
  (define structure? (and (> (length ids) 1) (defines-structure? expression)))
  (define constants (make-hasheq))
  (define top (context facts constants (make-hash) (box #f) (not structure?) first-line #f))
  (define body (translate-definition (named-after expression ids) ids top))
  (define code `(lambda (position depth ,@(hash-values constants)) ,body))
  (define interpreted? (or rarely-run? structure? (not (makes-function? expression))))
  (define linklet (compile-linklet `(linklet () () ,code) #f #f #f (if interpreted? '(quick) '())))
  (define procedure (instantiate-linklet linklet '() (make-instance #f)))
  (define arguments (list* position 0 (hash-keys constants)))
  (λ () (apply procedure arguments)))

;; A function that is never replaced calls itself directly, and not through its box.
(define (translate-definition expression ids here)
  (cond [(and (= (length ids) 1)
              (memq (head-of expression) '(lambda #%plain-lambda))
              (not (assigned? (first ids) here)))
         (define self (gensym))
         (hash-set! (context-locals here) (variable-key (first ids)) self)
         `(letrec-values ([(,self) ,(translate expression here)]) ,self)]
        [else (translate expression here)]))

(define (makes-function? part)
  (cond [(identifier? part) (memq (syntax-e part) '(lambda #%plain-lambda case-lambda))]
        [(syntax? part) (makes-function? (syntax-e part))]
        [else (and (pair? part) (or (makes-function? (car part)) (makes-function? (cdr part))))]))

(define (translate expression outer)
  (define line (line-of expression (module-facts-file (context-facts outer))))
  (define here (if line (struct-copy context outer [line line]) outer))
  (define (operand part) (translate part (not-tail here)))
  (define (result part) (translate (with-name part (name-of expression)) here))
  (define (sequence parts) (translate-sequence parts here result))
  (define (bindings head names expressions body)
    `(,head ,(for/list ([ids (syntax->list names)] [value (syntax->list expressions)])
               (list (local-names ids here) (operand (named-after value ids))))
            ,(sequence body)))
  (kernel-syntax-case expression #f
    [id (identifier? #'id) (leaving here (reference #'id here))]
    [(#%top . id) (leaving here (reference #'id here))]
    [(quote datum) (leaving here (quotation (syntax->datum #'datum) here))]
    [(quote-syntax datum . _) (leaving here (constant #'datum here))]
    [(#%variable-reference . _) (leaving here (constant (eval #'(#%variable-reference)) here))]
    ;; The teaching languages wrap much in these, which must not make a loop look like recursion.
    [(#%expression part) (result #'part)]
    [(begin0 part) (result #'part)]
    [(#%plain-app operator part) (eq? (primitive-name #'operator) 'values) (result #'part)]
    ;; A call with keywords asks this, and takes a far slower way unless the answer is yes.
    [(#%plain-app operator (#%variable-reference id))
     (eq? (primitive-name #'operator) 'variable-reference-constant?)
     (leaving here `',(is-constant? #'id here))]
    [(#%plain-lambda parameters . body)
     (leaving here (function `(lambda ,@(clause #'parameters #'body here)) expression))]
    [(case-lambda [parameters . body] ...)
     (let ([clauses (for/list ([parameters (syntax->list #'(parameters ...))]
                               [body (syntax->list #'(body ...))])
                      (clause parameters body here))])
       (leaving here (function `(case-lambda ,@clauses) expression)))]
    [(if test yes no) `(if ,(operand #'test) ,(result #'yes) ,(result #'no))]
    [(begin . parts) (sequence #'parts)]
    [(begin0 . parts) `(begin0 ,@(map operand (syntax->list #'parts)) ,(leaving here '(void)))]
    [(let-values ([names value] ...) . body)
     (bindings 'let-values #'(names ...) #'(value ...) #'body)]
    [(letrec-values ([names value] ...) . body)
     (bindings 'letrec-values #'(names ...) #'(value ...) #'body)]
    [(with-continuation-mark key mark body)
     `(with-continuation-mark ,(operand #'key) ,(operand #'mark) ,(result #'body))]
    [(set! id value) `(begin ,(assignment #'id (operand #'value) here) ,(leaving here '(void)))]
    [(#%plain-app operator . operands) (application #'operator (syntax->list #'operands) here)]))

(define (not-tail here)
  (if (context-tail? here) (struct-copy context here [tail? #f]) here))

(define (translate-sequence parts here translate-last)
  (define-values (others end) (split-at-right (syntax->list parts) 1))
  `(begin ,@(for/list ([part others]) (translate part (not-tail here)))
          ,(translate-last (first end))))

;;; Variables

(define (constant value here) (hash-ref! (context-constants here) value gensym))

(define (quotation value here)
  (if (or (number? value) (symbol? value) (boolean? value) (char? value) (null? value))
      `',value
      (constant value here)))

;; Of one identifier, or of a list of parameters.
(define (local-names part here)
  (cond [(identifier? part)
         (hash-ref! (context-locals here)
                    (identifier-binding-symbol part)
                    (λ () (string->uninterned-symbol (symbol->string (syntax-e part)))))]
        [(syntax? part) (local-names (syntax-e part) here)]
        [(pair? part) (cons (local-names (car part) here) (local-names (cdr part) here))]
        [else '()]))

(define (variable-box id here) (constant ((module-facts-variable (context-facts here)) id) here))

(define (assigned? id here)
  (hash-ref (module-facts-assigned (context-facts here)) (variable-key id) #f))

(define (is-constant? id here)
  (define home (module-of id))
  (not (or (assigned? id here) (and home (own-file? (first home))))))

(define (reference id here)
  (define home (module-of id))
  (cond [(not home) (local-names id here)]
        [(hash-ref (context-locals here) (variable-key id) #f)]
        [(eq? (first home) 'program)
         (define found (gensym))
         `(let-values ([(,found) (unsafe-unbox* ,(variable-box id here))])
            (if (eq? ,found unsafe-undefined)
                (,(constant raise-undefined here) ',(syntax-e id) ,(context-line here))
                ,found))]
        [(primitive-name id)]
        [(own-file? (first home))
         (define name (identifier-binding-symbol id))
         `(,(constant (λ () (own-variable home name)) here))]
        [else (constant (library-value id) here)]))

(define (library-value id)
  (dynamic-require (first (identifier-binding id)) 0)
  (as-seen-by-program (eval id)))

(define (raise-undefined name line)
  (set-line! line)
  (raise (exn:fail:contract:variable
          (format "~a: undefined;\n cannot reference an identifier before its definition" name)
          (current-continuation-marks) name)))

(define (assignment id value here)
  (if (module-of id)
      `(unsafe-set-box*! ,(variable-box id here) ,value)
      `(set! ,(local-names id here) ,value)))

;;; Functions

;; A function takes the name of the variable that it is bound to, for error messages to use.
(define (name-of expression) (first (flatten (syntax-property expression 'inferred-name))))

(define (with-name expression name)
  (if (and name (not (name-of expression)))
      (syntax-property expression 'inferred-name name)
      expression))

(define (named-after expression ids)
  (syntax-case ids () [(id) (with-name expression #'id)] [_ expression]))

(define (function code expression)
  (define given (name-of expression))
  (define name (if (identifier? given) (syntax-e given) given))
  (if (symbol? name) (correlated-property (datum->correlated code) 'inferred-name name) code))

;; Whether the function waits is known only once its body is translated, so the body tests a
;; constant, which the compiler folds away.
(define (clause parameters body outer)
  (define here (struct-copy context outer [waits (box #f)] [tail? #t]))
  (define code (translate-sequence body here (λ (part) (translate part here))))
  (list (local-names parameters here)
        (if (unbox (context-waits here))
            `(let-values ([(waits?) #t] [(depth) (unsafe-fxvector-ref position ,depth-slot)])
               (if (unsafe-fx> depth (unsafe-fxvector-ref position ,max-depth-slot))
                   (,(constant stop-recursion here))
                   (void))
               ,code)
            `(let-values ([(waits?) #f]) ,code))))

(define (stop-recursion) (stop-step! 'recursion))

;; A library's loop may call a function again and again, so each leaves the depth as it was.
(define (leaving here code)
  (if (context-tail? here)
      `(begin (if waits? (unsafe-fxvector-set! position ,depth-slot depth) (void)) ,code)
      code))

;;; Calls

(define primitives-that-cannot-fail
  #px"^(unsafe-.*|cons|list|void|values|not|eqv?\\?|(null|pair|list|number|string|symbol)\\?)$")
(define primitives-that-call-back
  #px"^(apply|call.*|dynamic-wind|(hash-)?(map|for-each)|andmap|ormap|time-apply)$")

;; The operands come first, so that the stores describe this call and not one of theirs.
(define (application operator operands here)
  (define inlined (inlinable operator (length operands) here))
  (define parts (if inlined operands (cons operator operands)))
  (define codes (for/list ([part parts]) (translate part (not-tail here))))
  (define names (for/list ([part parts] [code codes]) (if (stable? part code here) code (gensym))))
  `(let-values ,(for/list ([name names] [code codes] #:unless (eq? name code)) `[(,name) ,code])
     ,(cond [(small-function? inlined) (small-function-call inlined operator names here)]
            [inlined (structure-call inlined operator names here)]
            [else (call names (primitive-name operator) here)])))

;; Whether a part has the same value whenever it is evaluated, and has no effect.
(define (stable? part code here)
  (if (pair? code)
      (memq (car code) '(quote lambda))
      (not (and (identifier? part) (assigned? part here)))))

(define (call code primitive here)
  (define (among? pattern) (and primitive (regexp-match? pattern (symbol->string primitive))))
  (define runs-program? (or (not primitive) (among? primitives-that-call-back)))
  (define located (if (among? primitives-that-cannot-fail) code (with-line code here)))
  (cond [(and runs-program? (not (context-tail? here)))
         (set-box! (context-waits here) #t)
         `(begin (unsafe-fxvector-set! position ,depth-slot (unsafe-fx+ depth 1)) ,located)]
        [else (leaving here located)]))

(define (with-line code here)
  (if (context-tracks-lines? here)
      `(begin (unsafe-fxvector-set! position ,line-slot ,(context-line here)) ,code)
      code))

(define (inlinable operator arity here)
  (define table (module-facts-inlinable (context-facts here)))
  (define found (and (program-variable? operator) (hash-ref table (variable-key operator) #f)))
  (cond [(small-function? found) (and (= arity (small-function-arity found)) found)]
        [found (and (= arity (structure-operation-arity found)) found)]
        [else #f]))

;; The reference is there to fail if the definition has not run.
(define (small-function-call callee operator arguments outer)
  (define here (struct-copy context outer [locals (make-hash)]))
  (syntax-case (small-function-expression callee) ()
    [(_ parameters body)
     `(let-values ,(for/list ([name (local-names #'parameters here)] [argument arguments])
                     `[(,name) ,argument])
        ,(reference operator here)
        ,(translate #'body here))]))

;; Whatever is unusual, such as a wrong argument or a contract's wrapper, goes to the real function.
(define (structure-call operation operator arguments here)
  (define type (gensym))
  (define field (structure-operation-field operation))
  (define real-call (with-line `(,(reference operator here) ,@arguments) here))
  (define (if-instance yes no)
    `(if (begin-unsafe (record? ,(first arguments) ,type)) ,yes ,no))
  (define quick-call
    (case (structure-operation-kind operation)
      [(constructor) `(begin-unsafe (unsafe-struct ,type ,@arguments))]
      [(predicate) (if-instance #t `(if (impersonator? ,@arguments) ,real-call #f))]
      [(accessor) (if-instance `(unsafe-struct*-ref ,@arguments ,field) real-call)]
      [(mutator) (if-instance `(unsafe-struct*-set! ,(first arguments) ,field ,(second arguments))
                              real-call)]))
  (define type-box (variable-box (structure-operation-type operation) here))
  (leaving here
           `(let-values ([(,type) (unsafe-unbox* ,type-box)])
              (if (eq? ,type unsafe-undefined)
                  (,(constant raise-undefined here) ',(syntax-e operator) ,(context-line here))
                  ,quick-call))))
