#lang racket/base
;; Expanding a program with its language's own macros, so that a form that does not compile
;; costs only itself.
;;
;; Racket instantiates the compile-time half of every library anew for each module that it
;; expands, which takes ten times as long as a student's own forms do. So one thread begins a
;; module and stays inside its `#%module-begin` for good. Each program is expanded there as that
;; module's body, under a scope of its own, and finds the languages ready.

(require racket/list syntax/strip-context "exports.rkt" "libraries.rkt" "reading.rkt")
(provide (struct-out expansion) (struct-out malformed) start-expander expand-source places-of
         in-expander as-body with-new-scope holds? engine-checks)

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
  (define (job context)
    ;; A `require` may shadow the language, so the language is bound under one scope fewer.
    (define outer (with-new-scope context))
    (define inner (with-new-scope outer))
    (define (place form) (if (syntax? form) (replace-context inner form) (form inner)))
    (as-body #`(#%require #,(datum->syntax outer language)))
    (define whole (datum->syntax inner (cons '#%module-begin (map place forms))))
    (apply as-body (filter-not for-testing? (body-of whole (list #'#%plain-module-begin)))))
  (in-expander job))

;; What `job` gives for the module's lexical context, or else what it raised, in a box. The
;; expander's thread began in the server, before there was a folder.
(define (in-expander job)
  (define folder (own-folder))
  (channel-put jobs
               (λ (context)
                 (parameterize ([own-folder folder] [current-directory folder]
                                [current-load-relative-directory folder])
                   (job context))))
  (channel-get answers))

;; These three are for a job.
(define (as-body . forms) (body-of #`(#%plain-module-begin #,@forms) '()))
(define (body-of whole stops) (rest (syntax->list (local-expand whole 'module-begin stops))))
(define (with-new-scope context) ((make-syntax-introducer) context))

;; Raises `malformed` if the file cannot be saved by leaving out some forms.
(define (expand-source file program)
  (define (expand-as language) (expand-in language file (source-forms program)))
  (define outcome
    (if (source-language program)
        (expand-as (source-language program))
        (best-of-levels expand-as)))
  (if (malformed? outcome) (raise outcome) outcome))

;; Text copied out of DrRacket has lost its level, so take the lowest that fits best.
(define (best-of-levels expand-as)
  (define (fault-count outcome)
    (if (malformed? outcome) +inf.0 (length (expansion-faults outcome))))
  (for/fold ([best (expand-as (first levels))])
            ([level (rest levels)] #:break (zero? (fault-count best)))
    (argmin fault-count (list best (expand-as level)))))

(define engine-checks
  '(check-expect check-within check-error check-random check-satisfied check-member-of
    check-range check-property))

;; An `expansion`, or else a `malformed`. Each try puts a stand-in for one more form that failed.
(define (expand-in language file all-forms)
  (define (test? form)
    (or (for-testing? form) (and (level-of language) (memq (head-of form) engine-checks))))
  (define forms (filter-not test? all-forms))
  (define exports (if (level-of language) '() (export-definitions forms)))
  (let retry ([faults '()])
    (define (mended form) (cond [(assq form faults) => stand-in] [else form]))
    (define body (expand-body language (append (map mended forms) exports)))
    (cond
      [(list? body) (expansion language body (sort (map cdr faults) < #:key line-or-zero))]
      [else
       (define places (places-of (unbox body) file))
       (define culprit
         (if (pair? places)
             (for*/first ([place places] [form forms] #:when (holds? form place)) form)
             (failing-require language (filter-not (λ (form) (assq form faults)) forms))))
       (define line
         (if (pair? places) (srcloc-line (first places)) (and culprit (syntax-line culprit))))
       (define fault (malformed (unbox body) line))
       (if (and culprit (not (assq culprit faults)))
           (retry (cons (cons culprit fault) faults))
           fault)])))

;; An error inside a library has no place in the file, so each `require` is tried alone.
(define (failing-require language forms)
  (define (expands? . some-forms) (list? (expand-body language some-forms)))
  (and (expands?)
       (findf (λ (form) (and (eq? (head-of form) 'require) (not (expands? form)))) forms)))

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
