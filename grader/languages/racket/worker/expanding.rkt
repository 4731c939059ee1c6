#lang racket/base
;; Expanding a program with its language's own macros, so that a form that does not compile
;; costs only itself.
;;
;; Racket instantiates the compile-time half of every library anew for each module that it
;; expands, which takes far longer than a student's own forms do. So one thread begins a module
;; and stays inside its `#%module-begin` for good. Each program is expanded there as that module's
;; body, under a scope of its own, and finds the languages ready.

(require racket/list syntax/strip-context "reading.rkt")
(provide (struct-out expansion) (struct-out malformed) start-expander expand-source
         beside-worker line-of places-of)

;; `faults` are the errors of the functions whose bodies now only raise them.
(struct expansion (language body faults))
(struct malformed (error line))

(define (beside-worker name)
  (define-values (folder _ __) (split-path (variable-reference->module-source (#%variable-reference))))
  (build-path folder name))

(define jobs (make-channel))

(define (start-expander)
  (define (serve context)
    (define job (channel-get jobs))
    (channel-put (cdr job) (with-handlers ([(λ (_) #t) box]) ((car job) context)))
    (serve context))
  (define host `(file ,(path->string (beside-worker "host.rkt"))))
  (void (thread (λ () (expand (datum->syntax #f `(,#'module program ,host ,serve)))))))

;; The expanded body, or else what was raised, in a box.
(define (expand-body language forms)
  (define (job context)
    ;; A `require` may shadow the language, so the language is bound under one scope fewer.
    (define outer ((make-syntax-introducer) context))
    (define inner ((make-syntax-introducer) outer))
    (define import #`(#%require #,(datum->syntax outer language)))
    (define (as-body form stops) (cdr (syntax->list (local-expand form 'module-begin stops))))
    (as-body #`(#%plain-module-begin #,import) '())
    (define body (map (λ (form) (place form inner)) forms))
    (define begun
      (as-body (datum->syntax inner (cons '#%module-begin body)) (list #'#%plain-module-begin)))
    (as-body #`(#%plain-module-begin #,@(filter-not own-tests? begun)) '()))
  (define answer (make-channel))
  (channel-put jobs (cons (let ([folder (current-load-relative-directory)])
                            (λ (context)
                              (parameterize ([current-directory folder] [current-load-relative-directory folder]) (job context))))
                          answer))
  (channel-get answer))

;; A form is the program's syntax, or a function from the program's scope to its stand-in.
(define (place form context)
  (if (syntax? form) (replace-context context form) (form context)))

(define (own-tests? form)
  (syntax-case form ()
    [(head name . _) (and (memq (syntax-e #'head) '(module module+ module*))
                          (memq (syntax-e #'name) '(test configure-runtime)))]
    [_ #f]))

(define checks
  '(check-expect check-within check-error check-random check-satisfied check-member-of
    check-range check-property))

;; Raises `malformed` if no part of the file can be saved.
(define (expand-source file program)
  (if (source-language program)
      (expand-in (source-language program) file (source-forms program))
      ;; Text copied out of DrRacket has lost its level, so take the lowest that fits best.
      (let next ([levels levels] [tried '()])
        (define outcome
          (with-handlers ([malformed? values]) (expand-in (car levels) file (source-forms program))))
        (define (flaws outcome) (if (malformed? outcome) +inf.0 (length (expansion-faults outcome))))
        (define best (argmin flaws (append tried (list outcome))))
        (cond [(and (positive? (flaws best)) (pair? (cdr levels))) (next (cdr levels) (list best))]
              [(malformed? best) (raise best)]
              [else best]))))

(define (expand-in language file all-forms)
  (define forms
    (filter-not (λ (form) (or (own-tests? form) (and (level-of language) (memq (head-of form) checks))))
                all-forms))
  (let retry ([faults '()])
    (define (mended form)
      (define fault (assq form faults))
      (if fault (stand-in form (cdr fault)) form))
    (define body (expand-body language (map mended forms)))
    (cond
      [(list? body) (expansion language body (reverse (map cdr faults)))]
      [else
       (define places (places-of (unbox body) file))
       ;; An error inside a library has no place in the file, so each `require` is tried alone.
       (define (fails-alone? form)
         (and (eq? (head-of form) 'require) (not (assq form faults))
              (box? (expand-body language (list form)))))
       (define form
         (or (for*/first ([place places] [form forms] #:when (holds? form place)) form)
             (and (null? places) (list? (expand-body language '())) (findf fails-alone? forms))))
       (define line (if (pair? places) (srcloc-line (car places)) (and form (syntax-line form))))
       (define fault (malformed (unbox body) line))
       (when (or (not form) (assq form faults)) (raise fault))
       (retry (cons (cons form fault) faults))])))

(define (places-of error file)
  (filter (λ (place) (and place (equal? (srcloc-source place) file) (srcloc-position place)))
          (if (exn:srclocs? error) ((exn:srclocs-accessor error) error) '())))

(define (holds? form place)
  (and (syntax-position form)
       (< -1 (- (srcloc-position place) (syntax-position form)) (or (syntax-span form) 0))))

(define (line-of form file)
  (and (equal? (syntax-source form) file) (syntax-line form)))

;; A definition keeps its name and parameters, so that the forms around it still compile.
(define ((stand-in form fault) context)
  (define raising (quasisyntax/loc form (#%plain-app raise (quote #,fault))))
  (define (definition header)
    (datum->syntax context (list 'define (replace-context context header) raising) form))
  (syntax-case* form (define lambda λ) (λ (a b) (eq? (syntax-e a) (syntax-e b)))
    [(define name (lambda parameters . _)) (definition #'(name . parameters))]
    [(define name (λ parameters . _)) (definition #'(name . parameters))]
    [(define header . _) (definition #'header)]
    [_ raising]))
