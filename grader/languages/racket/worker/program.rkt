#lang racket/base
;; One file: expanded and compiled once, and run as often as it is loaded afresh.

(require racket/list
         "channel.rkt" "compiling.rkt" "data.rkt" "errors.rkt" "expanding.rkt" "libraries.rkt"
         "reading.rkt" "steps.rkt" "translating.rkt")
(provide load-file run-cases report-if-busy)

;; With this many calls waiting, a timeout is likely to be recursion without end.
(define deep-calls 20000)

(define file #f)
(define lines #f)
(define level #f)
(define faults '())
(define program #f)
(define evaluate #f)
(define running? #f)
(define root-custodian (current-custodian))
;; It holds the program's threads and ports, until the next load.
(define keeper (make-custodian))
;; Structures made under it show their fields to the worker, whatever the program declares.
(define inspector (make-inspector))

(define (trace line)
  (cond [(not (and line (positive? line))) '()]
        [(and lines (<= line (length lines))) `((,file ,line "" ,(list-ref lines (sub1 line))))]
        [else `((,file ,line))]))

(define (report-if-busy)
  (when running? (reply `(busy ,(trace (current-line)) ,(> (current-depth) deep-calls)))))

;; What `thunk` gives, or else the reply for how it failed.
(define (attempt stdin thunk)
  (define (failed raised) (reply-for raised (current-line) trace level))
  (define (leave status)
    (abort-current-continuation step-tag (leaving (if (byte? status) status 0))))
  (reset-position!)
  (set! running? #t)
  (begin0
    (parameterize ([current-input-port (open-input-string stdin)] [current-output-port (printer)]
                   [current-custodian keeper] [exit-handler leave])
      (call-with-continuation-prompt
       (λ () (with-handlers ([(λ (_) #t) failed]) (call-with-continuation-prompt thunk)))
       step-tag
       failed))
    (set! running? #f)))

(define (start-afresh)
  (custodian-shutdown-all keeper)
  (set! keeper (make-custodian root-custodian))
  (current-directory (own-folder))
  (random-seed 0)
  (undefine-all! program))

(define (run-as-program)
  (start-afresh)
  (define (run-all)
    (parameterize ([current-custodian keeper])
      (for ([form (compiled-forms program)]) ((form-run form))))
    (leaving 0))
  (define ending (call-with-continuation-prompt run-all step-tag values))
  (unless (and (leaving? ending) (zero? (leaving-status ending)))
    (abort-current-continuation step-tag ending)))

;; The reply for a file that does not compile, or else #f.
(define (open name)
  (set!-values (file lines program) (values name (text-lines name) #f))
  (with-handlers ([(λ (_) #t) does-not-load])
    (define expansion (expand-source file (read-source file)))
    (set! level (level-of (expansion-language expansion)))
    (set! faults (expansion-faults expansion))
    (set! program (compile-body (expansion-body expansion) file))
    (set! evaluate (evaluator program level run-as-program))
    (when level
      ((dynamic-require 'htdp/bsl/runtime 'configure)
       (if (eq? level (first levels)) '() '(abbreviate-cons-as-list))))
    #f))

(define (does-not-load raised)
  (define error (if (malformed? raised) (malformed-error raised) raised))
  (define place (first (append (places-of error file) (list (srcloc file #f #f #f #f)))))
  `(doesnotload "" ,(message-of error #t) ,(trace (srcloc-line place))
                ,(add1 (or (srcloc-column place) -1))))

(define (load-file name skip only-definitions? only-compile?)
  (define failure (and (not (and program (equal? name file))) (open name)))
  (unless (or failure only-compile?)
    (start-afresh)
    (for ([warning (map (λ (fault) (reply-for fault 0 trace level)) faults)])
      (unless (memq 'unwritten warning) (reply warning)))
    (for ([form (compiled-forms program)] [position (in-naturals)]
          #:unless (memv position skip)
          #:unless (memq (form-kind form) (if only-definitions? '(main expression) '(main))))
      (unless (eq? (form-kind form) 'function)
        (reply `(entering ,position ,(first (trace (form-line form))))))
      (define failure
        (attempt "" (λ () (parameterize ([current-print void] [current-inspector inspector])
                            ((form-run form))
                            #f))))
      (when failure (reply failure))))
  (reply (or failure '(loaded))))

(define (run-cases cases)
  (for ([steps (in-list cases)])
    (define variables (make-hash))
    (random-seed 0)
    (for ([step (in-list steps)])
      (define-values (expression binds observed? stdin) (apply values step))
      (define (outcome)
        (define value (parameterize ([current-inspector inspector]) (evaluate expression variables)))
        (hash-set! variables binds value)
        (if observed? `(returned ,(encode value (λ () (reply '(sending))) level)) '(returned)))
      (reply (attempt stdin outcome)))))
