#lang racket/base
;; The worker for suites. Racket loads this before main.rkt or server.rkt, so that a worker with no
;; suite to run does not wait for rackunit.

(require racket/file racket/list syntax/kerncase
         "bindings.rkt" "channel.rkt" "compiling.rkt" "errors.rkt" "expanding.rkt" "json.rkt"
         "libraries.rkt" "main.rkt" "program.rkt" "reading.rkt" "suite-expanding.rkt"
         "suite-running.rkt" "suite-source.rkt" "suite-tricks.rkt" "translating.rkt"
         (only-in "suite-verdicts.rkt" use-definition-lines!))

;; What the suite takes from the reference, as a JSON list, or null.
(define names-file "archie-names.json")
(define probe-position 999999)

;; `faults` pairs each statement that did not compile with its error.
(struct prepared (file program forms faults has-reference? defines-equality?))
(define current-suite #f)

(module+ main
  (use-service! (service warm-up serve-load serve-run)))

;;; Compiling

(define (compile-with-suite name suite-file)
  (define reference-names (parse-json (file->string names-file)))
  (define program (read-program name))
  (define teaching? (or (not (source-language program)) (level-of (source-language program))))
  (define written (in-suite suite-file (λ () (read-suite suite-file teaching?))))
  ;; The program's macros run as it expands, and none of its code may read what the tests expect.
  (delete-file suite-file)
  (define expanded (expand-source name (with-scope-marker program)))
  (define whole
    (in-suite suite-file (λ () (link-suite written name program expanded reference-names))))
  (define compiled (compile-body (linked-program-body whole) name))
  (use-definition-lines! (linked-definition-line whole))
  (set! current-suite
        (prepared suite-file compiled (compile-statements whole compiled) (linked-faults whole)
                  (and reference-names #t) (defines-equality? (own-folder))))
  (opened name (binary-file-lines name) (source (expansion-language expanded) (source-forms program))
          (expansion-faults expanded) compiled))

(define (read-program name)
  (define program (read-source name))
  (define rooted (map (λ (form) (with-rooted-paths form name name)) (source-forms program)))
  (source (source-language program) (append-map one-name-each rooted)))

;; A `provide` of a name that is not defined is left out, and must not take other names with it.
(define (one-name-each form)
  (define parts (parts-of form))
  (if (and (memq (head-of form) '(provide provide/contract contract-out rename-out))
           (pair? (rest parts)))
      (for*/list ([part (rest parts)] [single (one-name-each part)])
        (datum->syntax #f (list (first parts) single) single))
      (list form)))

(define (with-scope-marker program)
  (source (source-language program) (append (source-forms program) (list scope-marker))))

;; The reply for an error in the suite, which the program's own would otherwise stand for.
(define suite-failure #f)

(define (in-suite file thunk)
  (define (note-and-raise error)
    (define lines (map srcloc-line (places-of error file)))
    (define frames (if (pair? lines) `((,file ,(first lines))) '()))
    (set! suite-failure `(doesnotload "" ,(message-of error #f) ,frames))
    (raise error))
  (with-handlers ([exn:fail? note-and-raise]) (thunk)))

;; Most of a suite runs once, so it is interpreted. Its line is 0, which is none of the program's.
(define (compile-statements whole program)
  (define statements (linked-statements whole))
  (define boxes (compiled-boxes program))
  (define assigned
    (assigned-variables (append (linked-program-body whole) (append-map cdr statements))))
  (define facts (module-facts 'none boxes assigned))
  (define (thunk-of expression ids) (interpreted-thunk expression ids 0 facts))
  (define (compile-form site form)
    (kernel-syntax-case form #f
      [(define-values ids value)
       (let ([ids (syntax->list #'ids)])
         (suite-form site (map syntax-e ids) (defining ids boxes (thunk-of #'value ids))))]
      [(#%require . _)
       (let ([paths (own-paths-in form)])
         (and (pair? paths) (suite-form site '() (λ () (for-each run-own-file paths)))))]
      [_ (declaration? form) #f]
      [_ (suite-form site #f (thunk-of form '()))]))
  (append* (for/list ([statement statements])
             (filter-map (λ (form) (compile-form (car statement) form)) (cdr statement)))))

;; Expanding these once instantiates all that the frameworks need at compile time.
(define (warm-up)
  (define (warm program-language suite-language forms)
    (define program (source program-language (list (datum->syntax #f '(define (f x) x)))))
    (define written (suite "" suite-language (map (λ (form) (datum->syntax #f form)) forms) '() #f))
    (define expanded (expand-source "" (with-scope-marker program)))
    (define whole (link-suite written "f.rkt" program expanded '()))
    (compile-statements whole (compile-body (linked-program-body whole) "")))
  (warm 'racket 'racket
        '((require rackunit rackunit/text-ui)
          (run-tests (test-suite "s" (test-equal? "e" (f 1) 1) (test-case "c" (check-true (g)))))))
  (warm (first levels) #f '((check-expect (f 1) 1))))

;;; Serving

(define (serve-load request)
  (define skip (hash-ref request "skip"))
  (define failure
    (open-file (hash-ref request "file")
               (λ (name) (compile-with-suite name (hash-ref request "suite")))))
  (unless (or failure (hash-ref request "only_compile"))
    ;; The program's own expressions are not to blame for the suite's forms.
    (load-program skip (and (hash-ref request "only_definitions")
                            (> (count (λ (each) (< each first-position)) skip) 1)))
    (start-suite! (prepared-file current-suite) (prepared-forms current-suite) skip)
    (when (and (prepared-defines-equality? current-suite) (not (memv probe-position skip)))
      (reply `(entering ,probe-position ,(first (trace 1))))
      (attempt "" probe-equality))
    (load-definitions!))
  (reply (or suite-failure failure '(loaded))))

(define (probe-equality)
  (define program (prepared-program current-suite))
  (for ([name (sort (defined-names program) string<?)])
    (define value (value-of program name))
    (when (and (struct-constructor-procedure? value) (equal-to-everything value))
      (suspect! (format "every ~a is equal? to every other" (object-name value)))))
  '(returned))

;; Each case is one step, whose expression comes first.
(define (serve-run cases)
  (define expressions (map caar cases))
  (if (equal? expressions '(("listtests")))
      (reply (listing))
      (run-wanted-tests (map second expressions))))

;; With no reference, the suite is listed against a starter, for which its setup may well fail.
(define (listing)
  (define-values (tests setup-failure) (list-tests))
  (define faults (prepared-faults current-suite))
  (define (at site message)
    `(raised "" ,message ((,(prepared-file current-suite) ,(site-line site)))))
  (cond [(pair? faults) (at (car (first faults)) (message-of (cdr (first faults)) #f))]
        [(and setup-failure (prepared-has-reference? current-suite))
         (at (car setup-failure) (in-words (cdr setup-failure)))]
        [else `(listed ,tests)]))

(define (in-words failure)
  (case (first failure)
    [(raised) (third failure)]
    [(missing) (format "~a is not defined" (second failure))]
    [else "it went past a limit of the sandbox"]))
