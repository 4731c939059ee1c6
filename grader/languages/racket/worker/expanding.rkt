#lang racket/base
;; Expanding a program with its language's own macros, so that a form that does not compile
;; costs only itself.
;;
;; Racket instantiates the compile-time half of every library anew for each module that it
;; expands, which takes ten times as long as a student's own forms do. So one thread begins a
;; module and stays inside its `#%module-begin` for good. Each program is expanded there as that
;; module's body, under a scope of its own, and finds the languages ready.

(require racket/list syntax/strip-context "libraries.rkt" "reading.rkt")
(provide (struct-out expansion) (struct-out malformed) start-expander expand-source places-of)

;; `faults` are those of the forms whose place is taken by code that raises them.
(struct expansion (language body faults))
(struct malformed (error line))

(define jobs (make-channel))
(define answers (make-channel))

(define (start-expander)
  (define (serve context)
    (channel-put answers (with-handlers ([(λ (_) #t) box]) ((channel-get jobs) context)))
    (serve context))
  (define host `(file ,(path->string (beside-worker "host.rkt"))))
  (void (thread (λ () (expand (datum->syntax #f `(,#'module program ,host ,serve)))))))

;; The expanded body, or else what was raised, in a box. A form is the program's own syntax, or a
;; function from the program's scope to a stand-in.
(define (expand-body language forms)
  (define folder (own-folder))
  (define (as-body form stops) (cdr (syntax->list (local-expand form 'module-begin stops))))
  (define (job context)
    ;; A `require` may shadow the language, so the language is bound under one scope fewer.
    (define outer ((make-syntax-introducer) context))
    (define inner ((make-syntax-introducer) outer))
    (define (place form) (if (syntax? form) (replace-context inner form) (form inner)))
    (parameterize ([own-folder folder] [current-directory folder]
                   [current-load-relative-directory folder])
      (as-body #`(#%plain-module-begin (#%require #,(datum->syntax outer language))) '())
      (define whole (datum->syntax inner (cons '#%module-begin (map place forms))))
      (define begun (as-body whole (list #'#%plain-module-begin)))
      (as-body #`(#%plain-module-begin #,@(filter-not for-testing? begun)) '())))
  (channel-put jobs job)
  (channel-get answers))

;; Raises `malformed` if the file cannot be saved by leaving out some forms.
(define (expand-source file program)
  (define (flaws outcome) (if (malformed? outcome) +inf.0 (length (expansion-faults outcome))))
  ;; Text copied out of DrRacket has lost its level, so take the lowest that fits best.
  (define languages (if (source-language program) (list (source-language program)) levels))
  (define best
    (for/fold ([best #f]) ([language languages] #:break (and best (zero? (flaws best))))
      (argmin flaws (filter values (list best (expand-in language file (source-forms program)))))))
  (if (malformed? best) (raise best) best))

(define checks
  '(check-expect check-within check-error check-random check-satisfied check-member-of
    check-range check-property))

(define (expand-in language file all-forms)
  (define (test? form)
    (or (for-testing? form) (and (level-of language) (memq (head-of form) checks))))
  (define forms (filter-not test? all-forms))
  (let retry ([faults '()])
    (define (mended form) (cond [(assq form faults) => stand-in] [else form]))
    ;; An error inside a library has no place in the file, so each `require` is tried alone.
    (define (fails-alone? form)
      (and (eq? (head-of form) 'require) (not (assq form faults))
           (box? (expand-body language (list form)))))
    (define body (expand-body language (append (map mended forms) (filter-map alias forms))))
    (cond
      [(list? body) (expansion language body (sort (map cdr faults) < #:key line-or-zero))]
      [else
       (define places (places-of (unbox body) file))
       (define form
         (or (for*/first ([place places] [form forms] #:when (holds? form place)) form)
             (and (null? places) (list? (expand-body language '())) (findf fails-alone? forms))))
       (define line (if (pair? places) (srcloc-line (first places)) (and form (syntax-line form))))
       (define fault (malformed (unbox body) line))
       (if (and form (not (assq form faults))) (retry (cons (cons form fault) faults)) fault)])))

;; A function with keyword parameters is a macro, and needs a variable to be called through.
(define (alias form)
  (syntax-case form ()
    [(_ (name . parameters) . _)
     (and (eq? (head-of form) 'define) (identifier? #'name)
          (ormap keyword? (flatten (syntax->datum #'parameters))))
     (λ (context)
       (define twin (string->uninterned-symbol (symbol->string (syntax-e #'name))))
       #`(define-values (#,(datum->syntax context twin)) #,(replace-context context #'name)))]
    [_ #f]))

(define (line-or-zero fault) (or (malformed-line fault) 0))

(define (places-of error file)
  (filter (λ (place) (and place (equal? (srcloc-source place) file) (srcloc-position place)))
          (if (exn:srclocs? error) ((exn:srclocs-accessor error) error) '())))

(define (holds? form place)
  (and (syntax-position form)
       (< -1 (- (srcloc-position place) (syntax-position form)) (or (syntax-span form) 0))))

;; A definition keeps its name and parameters, so that the forms around it still compile.
(define ((stand-in form+fault) context)
  (define form (car form+fault))
  (define raising (quasisyntax/loc form (#%plain-app raise (quote #,(cdr form+fault)))))
  (define (definition header)
    (datum->syntax context (list 'define (replace-context context header) raising) form))
  (syntax-case* form (define lambda λ) (λ (one other) (eq? (syntax-e one) (syntax-e other)))
    [(define name (lambda parameters . _)) (definition #'(name . parameters))]
    [(define name (λ parameters . _)) (definition #'(name . parameters))]
    [(define header . _) (definition #'header)]
    [_ raising]))
