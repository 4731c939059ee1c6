#lang racket/base
;; Expanding a suite in one module body with the program that it tests.
;;
;; The suite has scopes of its own, in layers that each shadow the one before: its language, the
;; libraries that it gets unasked, the program's names, its own forms, and its `test` submodule.
;; So it can use the program's macros and structures, but the program cannot replace its checks.

(require racket/list syntax/kerncase syntax/strip-context
         "bindings.rkt" "errors.rkt" "expanding.rkt" "libraries.rkt" "reading.rkt" "suite-source.rkt"
         (only-in "suite-aliases.rkt" define-aliases) "suite-running.rkt" "suite-tricks.rkt")
(provide (struct-out linked) scope-marker link-suite)

;; `statements` pairs each site with its expanded forms, and `faults` with why it did not compile.
;; `definition-line` gives the line of the program's function that a name of the suite's means, or #f.
(struct linked (program-body statements faults definition-line))

;; One more form for the program, whose expansion shows the program's scope.
(define marker-name (string->uninterned-symbol "scope"))
(define scope-marker (datum->syntax #f `(define ,marker-name 0)))

;; With no reference to say which of the language's names a program may replace, it may not these.
(define guarded-names
  (pregexp (string-append "^(check.*|test.*|define.*|eqv?\\?|equal\\?|=|not|and|or|if|cond|let\\*?"
                          "|lambda|λ|begin|quote|list|for|require|true|false)$")))

;; `reference-names` is #f where there is no reference. Raises if no statement is to blame.
(define (link-suite written program-file program expanded reference-names)
  (define (split forms) (split-requires forms (suite-file written) program-file))
  (define-values (outer-forms outer-importers) (split (suite-forms written)))
  (define-values (inner-forms inner-importers) (split (suite-inner-forms written)))
  (define forms (append outer-forms inner-forms))
  (define teaching-level (level-of (expansion-language expanded)))
  (define-values (language libraries) (surroundings written forms program teaching-level))
  (define body (expansion-body expanded))
  (define target-of
    (name-finder body (append outer-importers inner-importers) teaching-level reference-names))
  (define names (filter-not (λ (name) (defines? forms name)) (symbols-in forms)))
  (define lines (function-lines (source-forms program)))
  (define (definition-line name)
    (define target (and (memq name names) (target-of name #f)))
    (and (identifier? target) (hash-ref lines (syntax-e target) #f)))
  (define ((job faults) context)
    (define of-language (with-new-scope context))
    (define of-libraries (with-new-scope of-language))
    (define of-program (with-new-scope of-libraries))
    (define outer (with-new-scope of-program))
    (define (statements forms scope)
      (append* (for/list ([form forms])
                 (define site (site-of form written))
                 (list #`(quote #,site) (prepared (replace-context scope form) written faults)))))
    (as-body #`(#%require (only (file #,(path->string (beside-worker "suite-aliases.rkt"))))
                          #,(datum->syntax of-language language)
                          #,@(map (λ (path) (datum->syntax of-libraries path)) libraries)))
    (define (in-language? name) (identifier-binding (datum->syntax of-libraries name)))
    (define aliases
      (for*/list ([name names] [target (in-value (target-of name (in-language? name)))] #:when target)
        (list (datum->syntax of-program name) target)))
    (apply as-body
           (append (filter runs-again? body)
                   (list #`(define-aliases #,@aliases))
                   (statements outer-forms outer)
                   (statements inner-forms (with-new-scope outer)))))
  (let retry ([faults '()])
    (define outcome (in-expander (job faults)))
    (cond [(list? outcome) (divide outcome faults written definition-line)]
          [(culprit (unbox outcome) forms written faults)
           => (λ (form) (retry (cons (cons form (unbox outcome)) faults)))]
          [else (raise (unbox outcome))])))

(define (runs-again? form)
  (not (or (memq (head-of form) '(#%provide #%declare module*)) (for-testing? form))))

;; A suite that names no language is read as if it stood at the end of the program. But it gets a
;; level that has lambda and quoted lists, so that a student's choice of level cannot break it.
(define (surroundings written forms program teaching-level)
  (define used (symbols-in forms))
  (define (uses? names) (ormap (λ (name) (memq name used)) names))
  ;; rackunit has a `check-within` too.
  (define engine? (uses? (if teaching-level engine-checks (remq 'check-within engine-checks))))
  (define teachpacks (teachpacks-of program))
  (cond [(suite-language written) (values (suite-language written) '())]
        [(not engine?) (values 'racket (cons 'rackunit teachpacks))]
        [(not teaching-level) (values 'racket (cons 'test-engine/racket-tests teachpacks))]
        [(eq? teaching-level (last levels)) (values teaching-level teachpacks)]
        [else (values 'lang/htdp-intermediate-lambda teachpacks)]))

(define (teachpacks-of program)
  (define (image-library? form)
    (and (eq? (head-of form) 'require)
         (regexp-match? #px"2htdp/image|\"image.(rkt|ss)\" \"teachpack\" \"2htdp\""
                        (format "~s" (syntax->datum form)))))
  (if (ormap image-library? (source-forms program)) '(2htdp/image) '()))

;;; The program's names

;; A function from one of the suite's names, and whether its language has it, to the target of an
;; alias, or #f for none. A suite that requires the program sees only what that provides.
(define (name-finder body importers teaching-level reference-names)
  (define scope (program-scope body))
  (define (defined name)
    (define id (datum->syntax scope name))
    (and (runs-with-program? id) id))
  (define provided (and (pair? importers) (not teaching-level) (provided-identifiers body)))
  (define (offered name) (if provided (hash-ref provided name #f) (defined name)))
  (define (lacking name)
    (define failure
      (if (and provided (defined name) (not (offered name)))
          (not-provided name)
          (missing (symbol->string name) (function-names body))))
    (λ () (raise-unavailable failure)))
  (λ (written-name in-language?)
    (define imported (filter-map (λ (import) (import written-name)) importers))
    (define name (or (findf offered imported) (if (pair? imported) (first imported) written-name)))
    (define id (and (or (null? importers) (pair? imported)) (offered name)))
    (cond [(or (not in-language?) (member (symbol->string name) (or reference-names '())))
           (or id (lacking name))]
          [(or reference-names (regexp-match? guarded-names (symbol->string name))) #f]
          [else id])))

(define (not-provided name)
  (exn:fail:contract:variable
   (format "~a: defined, but not provided\n  add (provide ~a) to your file" name name)
   (current-continuation-marks)
   name))

(define (defined-identifiers form)
  (kernel-syntax-case form #f
    [(define-values ids _) (syntax->list #'ids)]
    [(define-syntaxes ids _) (syntax->list #'ids)]
    [_ '()]))

(define (program-scope body)
  (findf (λ (id) (eq? (syntax-e id) marker-name)) (append-map defined-identifiers body)))

(define (function-names body)
  (define (defines-function? form)
    (kernel-syntax-case form #f
      [(define-values (id) value) (memq (head-of #'value) '(lambda #%plain-lambda))]
      [_ #f]))
  (for*/list ([form (filter defines-function? body)]
              [id (defined-identifiers form)]
              #:when (symbol-interned? (syntax-e id)))
    (symbol->string (syntax-e id))))

(define (provided-identifiers body)
  (define provided (make-hasheq))
  (define (add! specification)
    (define parts (parts-of specification))
    (case (head-of specification)
      [(#f) (when (identifier? specification)
              (hash-set! provided (syntax-e specification) specification))]
      [(rename) (hash-set! provided (syntax-e (third parts)) (second parts))]
      [(#%provide protect) (for-each add! (rest parts))]
      [(for-meta) (when (eqv? (syntax-e (second parts)) 0) (for-each add! (cddr parts)))]))
  (for ([form body] #:when (eq? (head-of form) '#%provide)) (add! form))
  provided)

;;; Statements

;; The parts of a `test-suite` that are its tests, after its name and its options.
(define (tests-of form)
  (define test-suite?
    (and (memq (head-of form) '(test-suite define-test-suite define/provide-test-suite))
         (>= (length (parts-of form)) 2)))
  (let skip ([parts (if test-suite? (cddr (parts-of form)) '())])
    (if (and (>= (length parts) 2) (keyword? (syntax-e (first parts)))) (skip (cddr parts)) parts)))

(define (quoted? form) (memq (head-of form) '(quote quasiquote syntax)))

;; Each statement within a `test-suite` says where it stands, and its failure costs only itself.
(define (prepared form written faults)
  (define (like parts) (datum->syntax form parts form form))
  (define (walk part) (prepared part written faults))
  (define (at-own-site part)
    #`(#%plain-app '#,at-site '#,(site-of part written) (#%plain-lambda () #,(walk part))))
  (define (then-probe part) (list (walk part) #`(#%plain-app '#,probe-checks)))
  (define parts (parts-of form))
  (define tests (tests-of form))
  (cond [(findf (λ (fault) (same-place? (car fault) form)) faults)
         => (λ (fault) #`(#%plain-app raise '#,(malformed (cdr fault) #f)))]
        [(or (null? parts) (quoted? form)) form]
        [(pair? tests) (like (append (drop-right parts (length tests)) (map at-own-site tests)))]
        [(and (eq? (head-of form) 'test-case) (> (length parts) 2))
         (like (append (take parts 2) (append-map then-probe (cddr parts))))]
        [(eq? (head-of form) 'test-begin)
         (like (cons (first parts) (append-map then-probe (rest parts))))]
        [else (like (map walk parts))]))

(define (same-place? one other)
  (and (eqv? (syntax-position one) (syntax-position other))
       (eqv? (syntax-span one) (syntax-span other))))

;; The innermost statement in which an error lies, unless it has been left out already.
(define (culprit error forms written faults)
  (define (statements-in form)
    (append (tests-of form) (if (quoted? form) '() (append-map statements-in (parts-of form)))))
  (define statements (append forms (append-map statements-in forms)))
  (define found
    (for*/list ([place (places-of error (suite-file written))]
                [form statements]
                #:when (and (holds? form place) (not (assq form faults))))
      form))
  (and (pair? found) (argmin syntax-span found)))

;; The program's forms end, and each statement's begin, at a quoted site.
(define (divide expanded faults written definition-line)
  (define (site-in form)
    (kernel-syntax-case form #f
      [(quote datum) (and (site? (syntax-e #'datum)) (syntax-e #'datum))]
      [_ #f]))
  (define-values (program-body suite-body) (splitf-at expanded (λ (form) (not (site-in form)))))
  (define statements
    (let group ([forms suite-body])
      (if (null? forms)
          '()
          (let-values ([(own later) (splitf-at (rest forms) (λ (form) (not (site-in form))))])
            (cons (cons (site-in (first forms)) own) (group later))))))
  (linked program-body
          statements
          (for/list ([fault (reverse faults)]) (cons (site-of (car fault) written) (cdr fault)))
          definition-line))
