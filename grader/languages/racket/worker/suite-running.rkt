#lang racket/base
;; Going through a suite's forms in order, and running those of its tests that are asked for.
;;
;; A test is known only once the suite reaches it, and what stands between two tests may matter to
;; the second. So the forms run as they would under `raco test`, and rackunit's own hooks hand each
;; test to `reach!`. The `check-` forms of test-engine wait until the end, as they do in DrRacket.

(require racket/list racket/string rackunit test-engine/test-engine
         (only-in test-engine/syntax test-silence)
         "channel.rkt" "errors.rkt" "position.rkt" "program.rkt" "suite-source.rkt"
         "suite-verdicts.rkt")
(provide (struct-out suite-form) start-suite! load-definitions! list-tests run-wanted-tests
         first-position suspect! at-site raise-unavailable run-tests)

;; `names` are those that it defines, and #f for an expression.
(struct suite-form (site names run))

(define write-verdict (take-verdict-writer!))
;; Positions from here on are those of the suite's forms, and not of the program's.
(define first-position 1000000)
(define (position-of site) (+ first-position (site-offset site)))

(define file #f)
(define waiting-forms '())
(define waiting-checks '())
;; The positions of the statements that have cost a worker.
(define skipped '())
(define suspicion #f)
;; 'loading, 'listing or 'running.
(define phase #f)
(define wanted '())
(define listed '())
;; How often each name has been given.
(define name-counts (hash))
(define groups '())
(define current-site #f)
(define leave-form #f)
(define in-test? #f)
;; What the current test has asked of the program in vain, though the test may have caught that.
(define unavailable #f)
;; Failures outside any test, the latest first, each with its site.
(define setup-failures '())
(define stopped-sites '())

(define (start-suite! suite-file forms skip)
  (set! skipped skip)
  (set!-values (file waiting-forms waiting-checks suspicion) (values suite-file forms '() #f))
  (set!-values (listed name-counts setup-failures stopped-sites) (values '() (hash) '() '()))
  (forget-undefined!)
  (initialize-test-object!))

(define (suspect! reason) (set! suspicion reason))

(define (raise-unavailable failure)
  (set! unavailable failure)
  (raise failure))

;;; The three phases

;; The definitions before the first test belong to the load.
(define (load-definitions!)
  (set! phase 'loading)
  (let next ()
    (define form (and (pair? waiting-forms) (first waiting-forms)))
    (when (and form (suite-form-names form))
      (define site (suite-form-site form))
      (reply `(entering ,(position-of site) (,file ,(site-line site))))
      (run-unless-skipped form)
      (when (eq? phase 'loading)
        (set! waiting-forms (rest waiting-forms))
        (next)))))

;; The tests, and the first failure outside them with its site, or #f.
(define (list-tests)
  (set! phase 'listing)
  (run-to-end)
  (values (reverse listed) (and (pair? setup-failures) (last setup-failures))))

(define (run-wanted-tests names)
  (set! phase 'running)
  (set! wanted names)
  (run-to-end)
  (give-up-until #f))

(define (finished?) (and (eq? phase 'running) (null? wanted)))

(define (run-to-end)
  (cond [(finished?) (void)]
        [(pair? waiting-forms)
         (run-unless-skipped (first waiting-forms))
         (set! waiting-forms (rest waiting-forms))
         (run-to-end)]
        [(pair? waiting-checks)
         (set!-values (waiting-forms waiting-checks) (values (reverse waiting-checks) '()))
         (run-to-end)]))

;;; Forms

(define (skipped? site) (memv (position-of site) skipped))

(define (run-unless-skipped form)
  (define site (suite-form-site form))
  (if (skipped? site)
      (note-failure! form (never-ended site (or (suite-form-names form) '())))
      (run-form form)))

(define (never-ended site names)
  (define message
    (if (pair? names)
        (format "the tests need ~a, and working that out went past a limit"
                (string-join (map symbol->string names) ", "))
        (format "this test needs the code on line ~a, which went past a limit" (site-line site))))
  `(raised "" ,message))

;; The runner is told, so that it can leave this statement out if it costs the worker.
(define (go-to! site)
  (set! current-site site)
  (when (and (eq? phase 'running) (not (finished?))) (report-position! (position-of site))))

;; An exit or endless recursion ends the whole form, which then begins again for its other tests.
(define (run-form form)
  (define-values (counts-before listed-before) (values name-counts listed))
  (define (again)
    (set!-values (name-counts listed) (values counts-before listed-before))
    (unless (finished?) (run-form form)))
  (go-to! (suite-form-site form))
  (set! groups '())
  (define outcome (attempt "" (λ () (run-with-hooks form))))
  (cond [in-test? (answer! (broken outcome)) (again)]
        [(or (not (pair? outcome)) (equal? outcome '(returned))) (void)]
        [(and (eq? phase 'listing) (clean-exit? outcome)) (void)]
        [(eq? current-site (suite-form-site form)) (note-failure! form outcome)]
        [else (set! stopped-sites (cons (cons current-site outcome) stopped-sites)) (again)]))

(define (run-with-hooks form)
  (define ((around name) action) (reach! (name) (λ () (run-rackunit-test action file))))
  (initialize-test-object!)
  (let/ec leave
    (set! leave-form (λ () (leave '(returned))))
    (with-handlers ([(λ (_) #t) failure-of])
      (parameterize ([current-check-around (around (λ () #f))]
                     [current-test-case-around (around current-test-name)]
                     [test-silence #t])
        ((suite-form-run form)))
      (set-checks-aside! (suite-form-site form))
      '(returned))))

(define (set-checks-aside! site)
  (for ([check (reverse (test-object-tests (current-test-object)))])
    (define (run) (reach! #f (λ () (run-engine-check check (site-names site)))))
    (set! waiting-checks (cons (suite-form site #f run) waiting-checks))))

(define (note-failure! form failure)
  (for ([name (or (suite-form-names form) '())]) (note-undefined! name failure))
  (note-setup-failure! (suite-form-site form) failure))

(define (note-setup-failure! site failure)
  (set! setup-failures (cons (cons site failure) setup-failures)))

;; Runs one part of a `test-suite`.
(define (at-site site run)
  (define outer current-site)
  (define (note raised) (note-setup-failure! site (failure-of raised)))
  (cond [in-test? (run)]
        [(assq site stopped-sites) => (λ (stopped) (note-setup-failure! site (cdr stopped)))]
        [(skipped? site) (note-setup-failure! site (never-ended site '()))]
        [else
         (go-to! site)
         (begin0 (with-handlers ([(λ (_) #t) note]) (run))
                 (go-to! outer))]))

;; As rackunit/text-ui's. It counts no failures, so that a suite does not exit on them.
(define (run-tests test [verbosity 'normal])
  (define (enter name seed) (set! groups (cons name groups)))
  (define (leave name seed) (set! groups (rest groups)))
  (define (run name action) (reach! name (λ () (run-rackunit-test action file))) #f)
  (fold-test-results void #f test #:run run #:fdown enter #:fup leave)
  0)

;;; Tests

(define (reach! given-name run)
  (cond
    [in-test? (void)]
    [(eq? phase 'loading) (set! phase #f) (leave-form)]
    [else
     (define name (unique-name given-name))
     (cond [(eq? phase 'listing) (set! listed (cons (listing name given-name) listed))]
           [(member name wanted)
            (give-up-until name)
            (answer! (run-test run))
            (if (finished?) (leave-form) (go-to! current-site))])]))

;; A test with no name is known by its line, which cutting other tests does not change.
(define (unique-name given-name)
  (define subject (and (not given-name) (null? groups) (site-subject current-site)))
  (define own (or given-name (format "line ~a" (site-line current-site))))
  (define parts (append (if subject (list subject) (reverse groups)) (list own)))
  (define name (string-join (map string-normalize-spaces parts) "::"))
  (set! name-counts (hash-update name-counts name add1 0))
  (define count (hash-ref name-counts name))
  (if (= count 1) name (format "~a[~a]" name count)))

(define (listing name given-name)
  (hash 'name name
        'line (site-line current-site)
        'last_line (site-last-line current-site)
        'title (or given-name (site-title current-site) "")))

(define (run-test run)
  (set!-values (in-test? unavailable) (values #t #f))
  (reset-position!)
  (report-position! (void))
  (random-seed 0)
  (define verdict
    (call-with-continuation-prompt (λ () (parameterize ([current-custodian (make-custodian)]) (run)))
                                   (default-continuation-prompt-tag)
                                   (λ _ (failed "The program jumped out of the test."))))
  (cond [unavailable (broken (failure-of unavailable))]
        [(and suspicion (eq? verdict passed)) (with-suspicion 'passed suspicion)]
        [else verdict]))

(define (answer! verdict)
  (set! in-test? #f)
  (set! wanted (rest wanted))
  (write-verdict verdict))

;; The tests come in the suite's order, so those that are wanted before `name` were never reached.
(define (give-up-until name)
  (when (and (pair? wanted) (not (equal? (first wanted) name)))
    (answer! (if (pair? setup-failures)
                 (broken (cdr (first setup-failures)) (site-line (car (first setup-failures))))
                 (failed "The suite never reached this test.")))
    (give-up-until name)))
