#lang racket/base
;; Running one test on its own framework, and what that says of it as a reply.

(require racket/list racket/string rackunit test-engine/test-engine
         (only-in rackunit/private/check plain-check-around)
         (only-in rackunit/private/check-info
                  pretty-info? pretty-info-value verbose-info? verbose-info-value location-info-value)
         "errors.rkt" "position.rkt" "program.rkt" "session.rkt" "suite-tricks.rkt")
(provide run-rackunit-test run-engine-check passed broken failed with-suspicion
         failure-of note-undefined! forget-undefined! use-definition-lines!)

(define shown-characters 2000)

(define passed '(tested passed))

(define (failed message #:expected [expected (void)] #:actual [actual (void)] #:line [line 0])
  (if (and (string? actual) (equal? expected actual))
      (failed (format "Both values print as ~a, but they are not the same.\n~a" actual message)
              #:line line)
      `(tested failed ,(string-trim message) ,expected ,actual ,line ())))

;; Where the program defines the function that a name of the suite's means, or #f.
(define definition-line #f)
(define (use-definition-lines! line-of-name) (set! definition-line line-of-name))

(define trace-field 6)

;; A check that names just one of the program's functions got its wrong value from that one.
(define (pointing-at-function verdict names)
  (define lines (remove-duplicates (filter-map definition-line names)))
  (if (and (eq? (first verdict) 'tested) (= (length lines) 1))
      (list-set verdict trace-field (trace (first lines)))
      verdict))

;; `failure` is a reply as errors.rkt makes them.
(define (broken failure [line 0])
  (if (eq? (first failure) 'outofmemory)
      failure
      `(tested failed "" ,(void) ,(void) ,line () ,failure)))

(define (with-suspicion verdict suspicion)
  `(tested ,verdict "" ,(void) ,(void) 0 () ,(void) ,suspicion))

;; Why each of the suite's own variables that has no value has none.
(define undefined (make-hasheq))
(define (note-undefined! name failure) (hash-set! undefined name failure))
(define (forget-undefined!) (hash-clear! undefined))

(define (failure-of raised)
  (or (and (exn:fail:contract:variable? raised)
           (hash-ref undefined (exn:fail:contract:variable-id raised) #f))
      (reply-for raised (current-line) trace (level))))

(define (show value)
  (with-handlers ([(λ (_) #t) (λ (_) "#<a value that cannot be printed>")])
    (seeing-structures
     (λ () (parameterize ([error-print-width shown-characters]) (format "~e" value))))))

;;; rackunit

;; A test case within a test case is a part of it.
(define (run-rackunit-test action file)
  (define result
    (parameterize ([current-check-around plain-check-around]
                   [current-test-case-around (λ (inner) (inner))])
      (run-test-case #f (λ () (action) (void)))))
  (cond [(test-success? result) passed]
        [(test-failure? result)
         (define error (test-failure-result result))
         (pointing-at-function (failed-check-reply error file)
                               (flatten (check-detail error 'expression)))]
        [(tampered? (test-error-result result))
         (with-suspicion 'failed "the program changed how rackunit runs its checks")]
        [else (broken (failure-of (test-error-result result)))]))

(define (check-entry error name)
  (findf (λ (each) (eq? (check-info-name each) name)) (exn:test:check-stack error)))

(define (check-detail error name)
  (define entry (check-entry error name))
  (define value (and entry (check-info-value entry)))
  (cond [(pretty-info? value) (pretty-info-value value)]
        [(verbose-info? value) (verbose-info-value value)]
        [else value]))

(define (failed-check-reply error file)
  (define (entry name) (check-entry error name))
  (define (info name) (check-detail error name))
  (define location (and (entry 'location) (location-info-value (info 'location))))
  (define line (or (and location (equal? (first location) file) (second location)) 0))
  (define messages (list (info 'message) (exn-message error) (info 'exn-message)))
  (define message (string-join (filter non-empty-string? messages) "\n"))
  (define operands (or (info 'params) '()))
  (define (compared expected actual)
    (failed message #:expected expected #:actual (show actual) #:line line))
  (define (operand index) (show (list-ref operands index)))
  (cond
    [(entry 'exception) (broken (failure-of (info 'exception)) line)]
    [(eq? (info 'name) 'check-match)
     (compared (format "a match for ~s" (info 'expected)) (info 'actual))]
    [(and (entry 'expected) (entry 'actual)) (compared (show (info 'expected)) (info 'actual))]
    [(null? operands) (failed message #:line line)]
    [else
     (case (info 'name)
       [(check-true) (compared (show #t) (first operands))]
       [(check-false) (compared (show #f) (first operands))]
       [(check-not-false) (compared "anything but #f" (first operands))]
       [(check-=) (compared (format "~a, give or take ~a" (operand 1) (operand 2)) (first operands))]
       [(check-not-equal? check-not-eqv? check-not-eq?)
        (compared (format "anything but ~a" (operand 1)) (first operands))]
       [(check-pred)
        (compared (format "a value that satisfies ~a" (object-name (first operands)))
                  (second operands))]
       [(check-exn) (failed message #:line line)]
       [else
        (define call (cons (format "~a" (info 'name)) (map show operands)))
        (failed (format "(~a) failed\n~a" (string-join call) message) #:line line)])]))

;;; test-engine

;; `names` are those that the check is written with.
(define (run-engine-check check names)
  (initialize-test-object!)
  (with-handlers ([(λ (_) #t) (λ (raised) (broken (failure-of raised)))])
    (define held? (check))
    (define failures (test-object-failed-checks (current-test-object)))
    (cond [(pair? failures)
           (pointing-at-function (reason-reply (failed-check-reason (last failures))) names)]
          [held? passed]
          [else (failed "")])))

(define (reason-reply reason)
  (define (compared expected actual) (failed "" #:expected expected #:actual (show actual)))
  (cond
    [(unequal? reason) (compared (show (unequal-expected reason)) (unequal-actual reason))]
    [(not-within? reason)
     (compared (format "~a, give or take ~a"
                       (show (not-within-expected reason)) (show (not-within-range reason)))
               (not-within-actual reason))]
    [(not-mem? reason)
     (compared (format "one of ~a" (string-join (map show (not-mem-set reason)) ", "))
               (not-mem-actual reason))]
    [(not-range? reason)
     (compared (format "a number from ~a to ~a"
                       (show (not-range-min reason)) (show (not-range-max reason)))
               (not-range-actual reason))]
    [(satisfied-failed? reason)
     (compared (format "a value that satisfies ~a" (predicate-name (satisfied-failed-name reason)))
               (satisfied-failed-actual reason))]
    [(expected-error? reason)
     (compared (error-in-words (expected-error-message reason)) (expected-error-value reason))]
    [(incorrect-error? reason)
     (failed ""
             #:expected (error-in-words (incorrect-error-expected reason))
             #:actual (error-in-words (message-of (incorrect-error-exn reason) #t)))]
    [(unexpected-error? reason) (broken (failure-of (unexpected-error-exn reason)))]
    [(unsatisfied-error? reason) (broken (failure-of (unsatisfied-error-exn reason)))]
    [(property-error? reason) (broken (failure-of (property-error-exn reason)))]
    [(violated-signature? reason)
     (failed (format "~a breaks a signature" (show (violated-signature-obj reason))))]
    [else (failed "The property does not hold.")]))

(define (predicate-name name) (if (equal? name "unknown name") "the test's condition" name))
(define (error-in-words message) (if message (format "the error ~s" message) "an error"))
