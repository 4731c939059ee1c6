#lang racket/base
;; From an expanded module body to one procedure for each top-level form.
;;
;; Running the forms one by one lets a bad one cost only itself, and makes a reload a matter of
;; emptying the boxes that hold the program's variables. Each call is preceded by one store, of
;; its line and of how deep the calls are, which keeps tail calls as they are.

(require racket/fixnum racket/linklet racket/list racket/unsafe/undefined syntax/kerncase
         "expanding.rkt")
(provide (struct-out form) (struct-out compiled) compile-body current-line reset-position!
         limit-depth! step-tag own-file? run-own-file defined?)

;; `kind` is 'function (which runs no code), 'definition, 'expression or 'main.
(struct form (kind line run))
;; `variables` are the boxes of all the definitions, and `names` maps a name to its value's getter.
(struct compiled (forms variables names))

(define line-bits 20)
(define position (fxvector 0 (most-positive-fixnum)))
(define (current-line) (fxand (fxvector-ref position 0) (sub1 (fxlshift 1 line-bits))))
(define (reset-position!) (fxvector-set! position 0 0))
(define (limit-depth! calls) (fxvector-set! position 1 (fxlshift calls line-bits)))

;; Aborting to this tag ends a step, whatever handlers the program has.
(define step-tag (make-continuation-prompt-tag))
(define (too-deep) (abort-current-continuation step-tag 'recursion))

(define (defined? value) (not (eq? value unsafe-undefined)))
(define (undefined name)
  (define message (format "~a: undefined;\n cannot reference an identifier before its definition" name))
  (raise (exn:fail:contract:variable message (current-continuation-marks) name)))

(define (own-file? name)
  (and (path? name) (let ([folder (path->string (current-load-relative-directory))])
                      (regexp-match? (string-append "^" (regexp-quote folder)) (path->string name)))))

;; Runs a required file of the submission. The worker says how, since it knows of reloads.
(define run-own-file (make-parameter #f))

(define (module-of id)
  (define binding (identifier-binding id))
  (and (pair? binding) (resolved-module-path-name (module-path-index-resolve (car binding)))))
(define (root name) (if (pair? name) (car name) name))
(define (being-expanded? name) (and (symbol? name) (not (symbol-interned? name))))
(define (primitive? id) (memq (module-of id) '(#%runtime #%unsafe #%flfxnum)))

(define (compile-body body file)
  (define variables (make-hash))
  (define names (make-hash))
  (define (key id) (cons (module-of id) (cadr (identifier-binding id))))
  (define (variable id) (hash-ref! variables (key id) (λ () (box unsafe-undefined))))
  (define (flatten-body forms inner?)
    (append*
     (for/list ([each forms])
       (syntax-case each ()
         [(head name language (_ . inside))
          (memq (syntax-e #'head) '(module module*))
          (flatten-body (if (memq (syntax-e #'name) '(test configure-runtime)) '() (syntax->list #'inside))
                        (or inner? (eq? (syntax-e #'name) 'main)))]
         [_ (list (cons each inner?))]))))
  (define (compile-form each main?)
    (define (made kind line run) (form (if main? 'main kind) line run))
    (define line (first-line each file))
    (kernel-syntax-case each #f
      [(define-values (id ...) value)
       (let* ([ids (syntax->list #'(id ...))] [boxes (map variable ids)])
         (for ([id ids] [holder boxes] #:unless main?)
           (hash-ref! names (symbol->string (syntax-e id)) (λ () (λ () (unbox holder)))))
         (define run (compile-expression #'value ids line file variable))
         (made (if (lambda? #'value) 'function 'definition) line
               (λ () (call-with-values run (λ results (for-each set-box! boxes results))))))]
      [(#%require . _)
       (let ([paths (filter own-path? (flatten (syntax->datum each)))])
         (for* ([path paths] [name (exports path)])
           (hash-ref! names (symbol->string name) (λ () (λ () (imported path name)))))
         (and (pair? paths) (made 'definition line (λ () (for-each (run-own-file) paths)))))]
      [(define-syntaxes . _) #f]
      [(begin-for-syntax . _) #f]
      [(#%provide . _) #f]
      [(#%declare . _) #f]
      [_ (made 'expression line (compile-expression each '() line file variable))]))
  (define forms (filter-map (λ (pair) (compile-form (car pair) (cdr pair))) (flatten-body body #f)))
  (compiled (sort forms < #:key (λ (each) (if (eq? (form-kind each) 'main) 1 0)))
            (hash-values variables) names))

(define (own-path? path) (and (string? path) (module-path? path) (file-exists? path)))
(define (exports path)
  (define-values (variables macros) (module->exports path))
  (map car (append* (map cdr (filter (λ (phase) (eqv? (car phase) 0)) (append variables macros))))))
(define (imported path name)
  (with-handlers ([exn:fail? (λ (_) unsafe-undefined)]) (dynamic-require path name)))

(define (first-line syntax file)
  (let search ([part syntax])
    (cond [(syntax? part) (or (line-of part file) (search (syntax-e part)))]
          [(pair? part) (or (search (car part)) (search (cdr part)))]
          [else #f])))

(define (lambda? expression)
  (kernel-syntax-case expression #f [(#%plain-lambda . _) #t] [(case-lambda . _) #t] [_ #f]))

;; A thunk that evaluates `whole`, the value of the variables `ids`.
(define (compile-expression whole ids first-line file variable)
  (define constants (make-hasheq))
  (define (constant value) (hash-ref! constants value gensym))
  (define locals (make-hasheq))
  (define (fresh id) (string->uninterned-symbol (symbol->string (syntax-e id))))
  (define (local id) (hash-ref! locals (identifier-binding-symbol id) (λ () (fresh id))))
  (define (formals part)
    (cond [(identifier? part) (local part)]
          [(syntax? part) (formals (syntax-e part))]
          [(pair? part) (cons (formals (car part)) (formals (cdr part)))]
          [else '()]))
  (define (reference id)
    (define home (module-of id))
    (cond [(not home) (local id)]
          [(primitive? id) (cadr (identifier-binding id))]
          [(being-expanded? (root home))
           `(let-values ([(found) (unsafe-unbox* ,(constant (variable id)))])
              (if (eq? found unsafe-undefined) (,(constant undefined) ',(syntax-e id)) found))]
          [(own-file? (root home)) `(,(constant (λ () (eval id))))]
          [else (dynamic-require (car (identifier-binding id)) 0) (constant (eval id))]))
  (define has-function? #f)
  (define (translate expression line tail?)
    (define here (min (or (line-of expression file) line) (sub1 (fxlshift 1 line-bits))))
    (define (inner part) (translate part here #f))
    (define (each parts) (map inner (syntax->list parts)))
    (define (sequence parts tail?)
      (define-values (others last) (split-at-right (syntax->list parts) 1))
      `(begin ,@(map inner others) ,(translate (car last) here tail?)))
    (define (clause parameters body)
      (set! has-function? #t)
      `(,(formals parameters)
        (let-values ([(depth) (unsafe-fxand (unsafe-fxvector-ref position 0) ,(fxlshift -1 line-bits))])
          (if (unsafe-fx> depth (unsafe-fxvector-ref position 1)) (,(constant too-deep)) (void))
          ,(sequence body #t))))
    (define store
      `(unsafe-fxvector-set! position 0 (unsafe-fx+ depth ,(+ here (if tail? 0 (fxlshift 1 line-bits))))))
    ;; A library's loop may call a function again and again, so each leaves the depth as it was.
    (define (leaf code) (if tail? `(begin ,store ,code) code))
    (define (bindings head names values body)
      `(,head ,(map list (map formals (syntax->list names)) (each values)) ,(sequence body tail?)))
    (kernel-syntax-case expression #f
      [id (identifier? #'id) (leaf (reference #'id))]
      [(#%top . id) (leaf (reference #'id))]
      [(quote datum) (leaf (literal (syntax->datum #'datum) constant))]
      [(quote-syntax datum . _) (leaf (constant #'datum))]
      [(#%variable-reference . _) (leaf (constant (eval #'(#%variable-reference))))]
      [(#%expression part) (translate #'part here tail?)]
      [(#%plain-lambda parameters . body) (leaf `(lambda ,@(clause #'parameters #'body)))]
      [(case-lambda [parameters . body] ...)
       (leaf `(case-lambda ,@(map clause (syntax->list #'(parameters ...)) (syntax->list #'(body ...)))))]
      [(if test yes no) `(if ,(inner #'test) ,(translate #'yes here tail?) ,(translate #'no here tail?))]
      [(begin . parts) (sequence #'parts tail?)]
      [(begin0 . parts) `(begin0 ,@(each #'parts) ,(leaf '(void)))]
      [(let-values ([names value] ...) . body) (bindings 'let-values #'(names ...) #'(value ...) #'body)]
      [(letrec-values ([names value] ...) . body)
       (bindings 'letrec-values #'(names ...) #'(value ...) #'body)]
      [(with-continuation-mark key mark body)
       `(with-continuation-mark ,(inner #'key) ,(inner #'mark) ,(translate #'body here tail?))]
      [(set! id value)
       `(begin ,(if (module-of #'id)
                    `(unsafe-set-box*! ,(constant (variable #'id)) ,(inner #'value))
                    `(set! ,(local #'id) ,(inner #'value)))
               ,(leaf '(void)))]
      [(#%plain-app . parts)
       (let* ([parts (each #'parts)]
              [names (map (λ (part) (if (runs? part) (gensym) part)) parts)])
         `(let-values ,(for/list ([name names] [part parts] #:unless (eq? name part)) `[(,name) ,part])
            ,store
            ,names))]))
  (define translated (translate whole (or first-line 0) #f))
  (define named (if (= (length ids) 1) (let ([name (fresh (car ids))]) `(let-values ([(,name) ,translated]) ,name)) translated))
  (define code `(lambda (position depth ,@(hash-values constants)) ,named))
  ;; A structure's definition is large, and none of its code is on a program's hot path.
  (define options (if (and has-function? (= (length ids) 1)) '() '(quick)))
  (define procedure
    (instantiate-linklet (compile-linklet `(linklet () () ,code) #f #f #f options) '() (make-instance #f)))
  (define arguments (list* position 0 (hash-keys constants)))
  (λ () (apply procedure arguments)))

(define (runs? code) (and (pair? code) (not (memq (car code) '(quote lambda)))))

(define (literal datum constant)
  (if (or (number? datum) (symbol? datum) (boolean? datum) (null? datum)) `',datum (constant datum)))
