#lang racket/base
;; From one expanded expression to code for the compiler that keeps track of where it is.
;;
;; Before a call that can fail comes a store of its line, unless that line is stored already. A call
;; that a function waits for is counted: there is room for one fewer until it returns. Unlike
;; errortrace's marks this allocates nothing, and it leaves tail calls as they are.

(require racket/linklet racket/list syntax/kerncase
         "bindings.rkt" "early.rkt" "libraries.rkt" "position.rkt" "reading.rkt" "reflection.rkt"
         "session.rkt")
(provide (struct-out module-facts) top-context translate-form)

;; `boxes` hold the top-level variables. Both tables are by `variable-key`.
(struct module-facts (file boxes assigned))

;; `constants` has a name for each value that the code needs, and `locals` for each local variable.
;; `early-of` gives the `early` of a variable that the code may name directly, or else #f.
;; `results` is how many values are wanted here, or else 'ignored, 'any, or 'tail in tail position.
(struct context (facts constants early-of position tracks-lines? locals progress line results))

;; What holds where the code of the innermost function has got to. So parts are translated in the
;; order in which they run.
(struct progress (has-room? stored-line) #:mutable)

;; For the top-level form at `position`.
(define (top-context facts constants early-of position line #:tracks-lines? tracks-lines?)
  (context facts constants early-of position tracks-lines? (make-hash) (progress #f #f) line 'tail))

(define (wanting results here) (struct-copy context here [results results]))

(define (translate-form expression ids here #:as-written? as-written?)
  (if as-written? (as-written expression here) (translate (named-after expression ids) here)))

;; The compiler knows a structure's definition only in the very shape that `struct` gives it.
(define (as-written expression here)
  (define (each parts) (for/list ([part (syntax->list parts)]) (as-written part here)))
  (kernel-syntax-case expression #f
    [(quote datum)
     (let ([value (syntax->datum #'datum)]) (if (or (fixnum? value) (boolean? value)) value `',value))]
    [(let-values ([names value] ...) . body)
     `(let-values ,(map list (local-names #'(names ...) here) (each #'(value ...))) ,@(each #'body))]
    [(#%expression part) (as-written #'part here)]
    [(#%plain-app . parts) (each #'parts)]
    [_ (translate expression here)]))

(define (translate expression outer)
  (define line (line-of expression (module-facts-file (context-facts outer))))
  (define here (if line (struct-copy context outer [line line]) outer))
  (define (operand part) (translate part (wanting 1 here)))
  (define (result part) (translate (with-name part (name-of expression)) here))
  (define (sequence parts) (translate-sequence parts here result))
  (define (bindings head names expressions body)
    `(,head ,(for/list ([ids (syntax->list names)] [value (syntax->list expressions)])
               (define locals (local-names ids here))
               (list locals (translate (named-after value ids) (wanting (length locals) here))))
            ,(sequence body)))
  (kernel-syntax-case expression #f
    [id (identifier? #'id) (reference #'id here)]
    [(#%top . id) (reference #'id here)]
    [(quote datum) (quotation (syntax->datum #'datum) here)]
    [(quote-syntax datum . _) (constant #'datum here)]
    [(#%variable-reference . _) (constant (eval #'(#%variable-reference)) here)]
    ;; The teaching languages wrap much in these, which must not make a loop look like recursion.
    [(#%expression part) (result #'part)]
    [(begin0 part) (result #'part)]
    [(#%plain-app operator part) (eq? (primitive-name #'operator) 'values) (result #'part)]
    ;; A call with keywords asks this, and takes a far slower way unless the answer is yes.
    [(#%plain-app operator (#%variable-reference id))
     (eq? (primitive-name #'operator) 'variable-reference-constant?)
     `',(is-constant? #'id here)]
    ;; `match` reads a structure's fields in this way.
    [(#%plain-app (#%plain-lambda (id) . body) value) (bindings 'let-values #'((id)) #'(value) #'body)]
    [(#%plain-lambda parameters . body)
     (function `(lambda ,@(clause #'parameters #'body here)) expression)]
    [(case-lambda [parameters . body] ...)
     (let ([clauses (for/list ([parameters (syntax->list #'(parameters ...))]
                               [body (syntax->list #'(body ...))])
                      (clause parameters body here))])
       (function `(case-lambda ,@clauses) expression))]
    [(if test yes no)
     (let ([test-code (operand #'test)])
       (if (equal? test-code ''#t)
           (result #'yes)
           (conditional test-code #'yes #'no result (context-progress here))))]
    [(begin . parts) (sequence #'parts)]
    [(begin0 part . others)
     `(begin0 ,(translate #'part (wanting 'any here)) ,@(effects (syntax->list #'others) here))]
    [(let-values ([names value] ...) . body)
     (store-first (bindings 'let-values #'(names ...) #'(value ...) #'body))]
    [(letrec-values ([names value] ...) . body)
     (bindings 'letrec-values #'(names ...) #'(value ...) #'body)]
    [(with-continuation-mark key mark body)
     ;; It is counted as a whole, since a call in its body must stay in tail position there.
     (let ([code `(with-continuation-mark ,(operand #'key) ,(operand #'mark)
                    ,(translate (with-name #'body (name-of expression)) (wanting 'tail here)))])
       (if (eq? (context-results here) 'tail) code (counted code here)))]
    [(set! id value) (assignment #'id (operand #'value) here)]
    [(#%plain-app operator . operands) (application #'operator (syntax->list #'operands) here)]))

(define (effects parts here) (for/list ([part parts]) (translate part (wanting 'ignored here))))

(define (translate-sequence parts here translate-last)
  (define-values (others end) (split-at-right (syntax->list parts) 1))
  (if (null? others)
      (translate-last (first end))
      `(begin ,@(effects others here) ,(translate-last (first end)))))

;; The compiler spares making a structure that is only taken apart, if its variable is bound to the
;; bare call.
(define (store-first code)
  (define-values (clauses body) (apply values (rest code)))
  (define value (and (= (length clauses) 1) (second (first clauses))))
  (if (and (list? value) (= (length value) 3) (eq? (first value) 'begin))
      `(begin ,(second value) (let-values ([,(first (first clauses)) ,(third value)]) ,body))
      code))

;; After it, only what both branches leave is known.
(define (conditional test-code yes no translate-branch so-far)
  (define before (struct-copy progress so-far))
  (define yes-code (translate-branch yes))
  (define after-yes (struct-copy progress so-far))
  (set-progress-has-room?! so-far (progress-has-room? before))
  (set-progress-stored-line! so-far (progress-stored-line before))
  (define no-code (translate-branch no))
  (unless (progress-has-room? after-yes) (set-progress-has-room?! so-far #f))
  (unless (eqv? (progress-stored-line after-yes) (progress-stored-line so-far))
    (set-progress-stored-line! so-far #f))
  `(if ,test-code ,yes-code ,no-code))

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
                    (λ () (fresh-name part)))]
        [(syntax? part) (local-names (syntax-e part) here)]
        [(pair? part) (cons (local-names (car part) here) (local-names (cdr part) here))]
        [else '()]))

(define (variable-box id here)
  (constant (box-of id (module-facts-boxes (context-facts here))) here))

(define (assigned? id here)
  (hash-ref (module-facts-assigned (context-facts here)) (variable-key id) #f))

(define (is-constant? id here)
  (define home (module-of id))
  (not (or (assigned? id here) (and home (own-file? (first home))))))

(define (reference id here)
  (define home (module-of id))
  (cond [(not home) (local-names id here)]
        [(early-variable id here) => (λ (variable) (once-defined id (early-name variable) here))]
        [(eq? (first home) 'program) (from-box id here)]
        [(primitive-name id)]
        [(own-file? (first home))
         `(,(constant (own-variable-reader id home) here))]
        [else (constant (library-value id) here)]))

(define (early-variable part here) (and (program-variable? part) ((context-early-of here) part)))

;; An early variable has its value from the start, but the program may not use it before its form.
(define (once-defined id code here)
  (if (<= (early-position (early-variable id here)) (context-position here))
      code
      `(begin ,(from-box id here) ,code)))

(define (from-box id here)
  (define found (gensym))
  `(let-values ([(,found) (unsafe-unbox* ,(variable-box id here))])
     (if (eq? ,found unsafe-undefined)
         (,(constant raise-undefined here) ',(syntax-e id) ,(context-line here))
         ,found)))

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
      `(begin (unsafe-set-box*! ,(variable-box id here) ,value) (void))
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

(define (clause parameters body outer)
  (define here (struct-copy context outer [progress (progress #f #f)] [results 'tail]))
  (list (local-names parameters here)
        (translate-sequence body here (λ (part) (translate part here)))))

;;; Calls

(define primitives-that-cannot-fail
  #px"^(unsafe-.*|cons|list|void|values|not|eqv?\\?|(null|pair|list|number|string|symbol)\\?)$")

;; The operands come first, so that the stores describe this call and not one of theirs.
(define (application operator operands here)
  (define callee (early-variable operator here))
  (define parts (if callee operands (cons operator operands)))
  (define codes (for/list ([part parts]) (translate part (wanting 1 here))))
  (define names (for/list ([part parts] [code codes]) (if (stable? part code here) code (gensym))))
  (define temporaries
    (for/list ([name names] [code codes] #:unless (eq? name code)) `[(,name) ,code]))
  (define call-code
    (if callee
        (call (cons (early-name callee) names) operator here)
        (or (library-call-written-out operator names here) (call names operator here))))
  (define code (if (null? temporaries) call-code `(let-values ,temporaries ,call-code)))
  (if callee (once-defined operator code here) code))

;; Whether a part has the same value whenever it is evaluated, and has no effect. The compiler sees
;; a loop only where its function, which is the last shape here, stands in its first call.
(define (stable? part code here)
  (kernel-syntax-case part #f
    [id (identifier? #'id) (and (symbol? code) (not (assigned? #'id here)))]
    [(quote _) #t]
    [(#%plain-lambda . _) #t]
    [(letrec-values ([_ (#%plain-lambda . _)]) id) (identifier? #'id) #t]
    [_ #f]))

;; Racket writes these out at their calls, as it does with other tiny functions of a library.
(define (library-call-written-out operator parts here)
  (define operand (and (= (length parts) 2) (second parts)))
  (case (and (symbol? operand) (standard-name operator))
    [(empty?) `(null? ,operand)]
    [(cons?) `(pair? ,operand)]
    [(sqr) `(if (number? ,operand)
                (* ,operand ,operand)
                (begin (unsafe-fxvector-set! position ,line-slot ,(context-line here)) ,parts))]
    [else #f]))

(define (call code operator here)
  (define primitive (primitive-name operator))
  (define callee (early-variable operator here))
  (define kind (and callee (early-kind callee)))
  (define keeps-line? (if primitive (not (calls-back? primitive)) (eq? kind 'structure)))
  (define may-recur? (not (or keeps-line? (eq? kind 'leaf))))
  (define cannot-fail?
    (if primitive
        (regexp-match? primitives-that-cannot-fail (symbol->string primitive))
        (and callee (memv (length (rest code)) (early-arities callee)))))
  (define waits? (and may-recur? (not (eq? (context-results here) 'tail))))
  (define whole (if waits? (counted code here) code))
  (define located (if cannot-fail? whole (with-line whole here)))
  (unless keeps-line? (set-progress-stored-line! (context-progress here) #f))
  located)

(define (with-line code here)
  (define-values (line so-far) (values (context-line here) (context-progress here)))
  (cond [(or (not (context-tracks-lines? here)) (eqv? line (progress-stored-line so-far))) code]
        [else (set-progress-stored-line! so-far line)
              `(begin (unsafe-fxvector-set! position ,line-slot ,line) ,code)]))

;; The room is put back as it was, and not added to, since an error may have ended other calls too.
;; So a function need check it only before its first such call.
(define (counted code here)
  (define room (gensym))
  (define put-back `(unsafe-fxvector-set! position ,room-slot ,room))
  (define check
    (if (progress-has-room? (context-progress here))
        '(void)
        `(if (unsafe-fx>= ,room 0) (void) (,(constant stop-recursion here)))))
  (set-progress-has-room?! (context-progress here) #t)
  `(let-values ([(,room) (unsafe-fxvector-ref position ,room-slot)])
     ,check
     (unsafe-fxvector-set! position ,room-slot (unsafe-fx- ,room 1))
     ,(case (context-results here)
        [(ignored) `(begin ,code ,put-back)]
        [(any) `(begin0 ,code ,put-back)]
        [else (define results (for/list ([_ (context-results here)]) (gensym)))
              `(let-values ([,results ,code]) ,put-back (values ,@results))])))

(define (stop-recursion) (stop-step! 'recursion))
