#lang racket/base
;; The worker: it answers the runner's requests, as docs/languages.md describes them.

(require ffi/unsafe/vm htdp/bsl/runtime racket/list racket/unsafe/undefined
         "compiling.rkt" "data.rkt" "errors.rkt" "expanding.rkt" "reading.rkt" "steps.rkt")
(provide prepare settle work)

(define tick-seconds 0.1)
;; A waiting call takes a few words, so this depth is reached long before memory runs out.
(define bytes-per-call 128)

(define-namespace-anchor anchor)

;; A file, expanded and compiled once and run as often as it is loaded afresh.
(struct program (file source expansion compiled))

;; All that comes before the program, and so is not charged to it.
(define (prepare)
  (current-namespace (namespace-anchor->empty-namespace anchor))
  (current-module-name-resolver (without-display (current-module-name-resolver)))
  (error-print-source-location #f)
  (start-expander))

(define (without-display resolve)
  (case-lambda
    [(name namespace) (resolve name namespace)]
    [(path from syntax load?)
     (define name (format "~a" (resolved-module-path-name (resolve path from syntax #f))))
     (cond [(regexp-match? #px"htdp-lib.(teachpack.)?2htdp.universe[.]rkt$" name)
            (resolve (beside-worker "universe.rkt") from syntax load?)]
           [(and load? (regexp-match? #px"gui-lib.(racket.gui|mred.m)" name) (not (regexp-match? #rx"dynamic" name)))
            (error 'require "this library opens windows, and there is no display here")]
           [else (resolve path from syntax load?)])]))

;; Sets aside all that is loaded, so that no later collection copies it and calls it the program's.
(define (settle)
  (vm-eval '(collect-rendezvous))
  (vm-eval '(collect (collect-maximum-generation) 'static)))

(define (read-program file)
  (define source (read-source file))
  (define expansion (expand-source file source))
  (program file source expansion (compile-body (expansion-body expansion) file)))

(define (work [limit-memory void])
  (define requests (current-input-port))
  (define channel (current-output-port))
  (define (next-request)
    (define line (read-line requests))
    (when (eof-object? line) (leave 0))
    (let pairs ([items (parse-json line)])
      (if (null? items) (hash) (hash-set (pairs (cddr items)) (car items) (cadr items)))))
  (define leave (exit-handler))
  (define hello (next-request))
  (define lock (make-semaphore 1))
  (define (reply datum)
    (define text (open-output-bytes))
    (write-string (hash-ref hello "marker") text)
    (write-json datum text)
    (newline text)
    (semaphore-wait lock)
    (write-bytes (get-output-bytes text #t) channel)
    (flush-output channel)
    (semaphore-post lock))
  (define (print-bytes data start end . _)
    (semaphore-wait lock)
    (begin0 (write-bytes data channel start end) (semaphore-post lock)))

  (define loaded #f)
  (define evaluate #f)
  (define running? #f)
  (define keeper (make-custodian))
  (define inspector (make-inspector))
  (define folder (current-directory))
  (define (teaching?) (level-of (expansion-language (program-expansion loaded))))
  (define (trace line [file (program-file loaded)] [lines (source-lines (program-source loaded))])
    (cond [(not (and line (positive? line))) '()]
          [(and lines (<= line (length lines))) `((,file ,line "" ,(list-ref lines (sub1 line))))]
          [else `((,file ,line))]))

  ;; The reply that `thunk` makes, or else the one for how it failed.
  (define (attempt stdin thunk)
    (define (failed raised)
      (set! running? #f)
      (reply-for raised (current-line) trace (teaching?)))
    (reset-position!)
    (set! running? #t)
    (begin0
      (call-with-continuation-prompt
       (λ ()
         (parameterize ([current-input-port (open-input-string stdin)]
                        [current-output-port (make-output-port 'stdout always-evt print-bytes void)]
                        [current-custodian keeper]
                        [exit-handler (λ (status) (abort-current-continuation step-tag (leaving (if (byte? status) status 0))))])
           (with-handlers ([(λ (_) #t) failed]) (call-with-continuation-prompt thunk))))
       step-tag
       failed)
      (set! running? #f)))

  (define own-files (make-hash))
  (define (start-afresh)
    (custodian-shutdown-all keeper)
    (set! keeper (make-custodian))
    (current-directory folder)
    (random-seed 0)
    (for ([variable (compiled-variables (program-compiled loaded))]) (set-box! variable unsafe-undefined)))
  (define (run-form form) (parameterize ([current-inspector inspector]) ((form-run form))))
  (define (run-program)
    (start-afresh)
    (define ended
      (parameterize ([current-custodian keeper])
        (call-with-continuation-prompt
         (λ () (for-each run-form (compiled-forms (program-compiled loaded))) (leaving 0)) step-tag values)))
    (unless (and (leaving? ended) (zero? (leaving-status ended))) (abort-current-continuation step-tag ended)))

  (define (open file)
    (set! loaded (read-program file))
    (set! evaluate (evaluator (compiled-names (program-compiled loaded)) (teaching?) run-program))
    (when (teaching?)
      (configure (if (eq? (teaching?) 'lang/htdp-beginner) '() '(abbreviate-cons-as-list)))))
  (define (does-not-load file raised)
    (define error (if (malformed? raised) (malformed-error raised) raised))
    (define place (first (append (places-of error file) (list (srcloc file #f #f #f #f)))))
    `(doesnotload "" ,(message-of error #t) ,(trace (srcloc-line place) file (text-lines file))
                  ,(add1 (or (srcloc-column place) -1))))
  (define (load request)
    (define file (hash-ref request "file"))
    (define failure
      (and (not (and loaded (equal? file (program-file loaded))))
           (with-handlers ([(λ (_) #t) (λ (raised) (does-not-load file raised))]) (open file) #f)))
    (unless (or failure (hash-ref request "only_compile"))
      (start-afresh)
      (for ([fault (expansion-faults (program-expansion loaded))]) (reply (reply-for fault 0 trace (teaching?))))
      (for ([form (compiled-forms (program-compiled loaded))] [position (in-naturals)]
            #:unless (or (memv position (hash-ref request "skip"))
                         (memq (form-kind form) (if (hash-ref request "only_definitions") '(main expression) '(main)))))
        (unless (eq? (form-kind form) 'function)
          (reply `(entering ,position ,(first (trace (or (form-line form) 1))))))
        (define failure (attempt "" (λ () (parameterize ([current-print void]) (run-form form)) #f)))
        (when failure (reply failure))))
    (reply (or failure '(loaded))))

  (define (show value) (parameterize ([error-print-width 200]) (format "~e" value)))
  (define (run cases)
    (for ([steps (in-list cases)])
      (define variables (make-hash))
      (random-seed 0)
      (for ([step (in-list steps)])
        (define-values (expression binds observed? stdin) (apply values step))
        (reply (attempt stdin
                        (λ ()
                          (define value (evaluate expression variables))
                          (hash-set! variables binds value)
                          (if observed? `(returned ,(encode value (λ () (reply '(sending))) show)) '(returned))))))))

  (current-load-relative-directory folder)
  (run-own-file (λ (path) (dynamic-require path 0)))
  (limit-depth! (quotient (hash-ref hello "memory_bytes") bytes-per-call))
  (limit-memory (hash-ref hello "memory_bytes"))
  ;; Say now and then where a slow call is. Only the runner can stop it.
  (thread (λ () (let tick () (sleep tick-seconds) (when running? (reply `(busy ,(trace (current-line))))) (tick))))
  (reply '(ready))
  (let serve ()
    (define request (next-request))
    (if (equal? (hash-ref request "do") "load") (load request) (run (hash-ref request "cases")))
    (serve)))

(module+ main
  (prepare)
  (settle)
  (work))
