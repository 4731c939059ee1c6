#lang racket/base
;; One file: expanded and compiled once, and run as often as it is loaded afresh.

(require racket/list
         "channel.rkt" "code.rkt" "files.rkt" "input.rkt"
         "compiling.rkt" "errors.rkt" "expanding.rkt" "position.rkt" "reading.rkt"
         "reflection.rkt" "session.rkt" "steps.rkt" "values.rkt")
(provide open-file load-program run-cases report-if-busy report-position!
         (struct-out opened) attempt level trace opened-file expanded-body)

;; `lines` are #f unless the file is binary. `faults` are the forms that did not compile.
(struct opened (name lines source faults compiled))

;; With this many calls waiting, a timeout is likely to be recursion without end.
(define deep-calls 20000)

(define current-file #f)
(define current-body '())
(define running? #f)
;; That of the form that a suite is running between its tests, or else void.
(define form-position (void))

(define (opened-file) current-file)
(define (expanded-body) current-body)
(define (level) (level-of (source-language (opened-source current-file))))
(define (program) (opened-compiled current-file))

(define (trace-in name lines line)
  (cond [(not (and line (positive? line))) '()]
        [(and lines (<= line (length lines))) `((,name ,line "" ,(list-ref lines (sub1 line))))]
        [else `((,name ,line))]))

(define (trace line) (trace-in (opened-name current-file) (opened-lines current-file) line))

(define (report-busy)
  (reply `(busy ,(trace (current-line)) ,(> (current-depth) deep-calls) #f ,form-position)))

(define (report-if-busy) (when running? (report-busy)))

(define (report-position! position)
  (unless (eqv? position form-position)
    (set! form-position position)
    (report-busy)))

;;; Opening

;; The reply for a file that does not compile, or else #f.
(define (open-file name [compile compile-file])
  (if (and current-file (equal? name (opened-name current-file)))
      #f
      (with-handlers ([(λ (_) #t) (λ (raised) (does-not-load name raised))])
        (set! current-file (compile name))
        (when (level) (print-as-teaching-language! (level)))
        #f)))

(define (compile-file name)
  (define written (read-source name))
  (define expanded (expand-source name written))
  (set! current-body (expansion-body expanded))
  (opened name
          (binary-file-lines name)
          (source (expansion-language expanded) (source-forms written))
          (expansion-faults expanded)
          (compile-body (expansion-body expanded) name)))

(define (print-as-teaching-language! level)
  (define configure (dynamic-require 'htdp/bsl/runtime 'configure))
  (configure (if (eq? level (first levels)) '() '(abbreviate-cons-as-list))))

(define (does-not-load name raised)
  (define error (if (malformed? raised) (malformed-error raised) raised))
  (define places (places-of error name))
  (define place (if (pair? places) (first places) (srcloc name #f #f #f #f)))
  (define column (if (srcloc-column place) (add1 (srcloc-column place)) 0))
  (define frames (trace-in name (binary-file-lines name) (srcloc-line place)))
  `(doesnotload "" ,(message-of error #t) ,frames ,column ,(damaged? error)))

;;; Running

;; The reply that `thunk` gives, or else the one for how it failed.
(define (attempt stdin thunk)
  (define (failed raised) (reply-for raised (current-line) trace (level)))
  (define (guarded) (with-handlers ([(λ (_) #t) failed]) (call-with-continuation-prompt thunk)))
  (reset-position!)
  (set! running? #t)
  (define outcome (run-in-session stdin guarded))
  (set! running? #f)
  (if (stopped? outcome) (failed outcome) outcome))

(define (start-afresh!)
  (set! form-position (void))
  (undefine-all! (program))
  (reflect-program! (opened-source current-file)
                    (λ () (defined-names (program)))
                    (λ (name) (value-of (program) name))
                    (λ (name value) (set-value! (program) name value)))
  (start-session! (level)))

;; `skip` has the positions of forms to leave out. Each form that fails is reported.
(define (load-program skip only-definitions?)
  (start-afresh!)
  (for ([fault (opened-faults current-file)] #:unless (unwritten? fault (level)))
    (reply (reply-for fault 0 trace (level))))
  (for ([form (compiled-forms (program))]
        [position (in-naturals)]
        #:unless (memv position skip)
        #:unless (top-form-in-main? form)
        #:unless (and only-definitions? (eq? (top-form-kind form) 'expression)))
    (load-form form position)))

(define (load-form form position)
  (define (run-quietly)
    (parameterize ([current-print void]) ((top-form-run form)))
    '(returned))
  (unless (eq? (top-form-kind form) 'function)
    (reply `(entering ,position ,(first (trace (top-form-line form))))))
  (define outcome (attempt "" run-quietly))
  (unless (equal? outcome '(returned)) (reply outcome)))

(define (run-cases cases)
  (for ([steps (in-list cases)])
    (define variables (make-hash))
    (define evaluate-code (code-evaluator (map first steps) (program) (level)))
    (for ([step (in-list steps)] [index (in-naturals)])
      (define-values (expression binds observed? stdin) (apply values step))
      (define (run-step)
        (when (zero? index) (random-seed 0))
        (define value (evaluate expression variables (program) (level) evaluate-code))
        (hash-set! variables binds value)
        (if observed? `(returned ,(encode-result value)) '(returned)))
      (reply (if (member (first expression) '("program" "programwith"))
                 (apply run-whole-program stdin (rest expression))
                 (attempt stdin run-step))))))

(define (encode-result value)
  (seeing-structures (λ () (encode value (level) (λ () (reply '(sending)))))))

(define (run-whole-program stdin [arguments '()] [files '()] [dialogue? #f] [stops-to-wait? #f])
  (define (run-all-forms)
    (when dialogue? (begin-dialogue! stops-to-wait?))
    (parameterize ([current-command-line-arguments (list->vector arguments)])
      (for ([form (compiled-forms (program))]) ((top-form-run form))))
    '(returned))
  (write-files! files)
  (start-afresh!)
  (define outcome (attempt stdin run-all-forms))
  (end-as-process!)
  (if (clean-exit? outcome) '(returned) outcome))

;; As in a terminal, errors appear among the output. It has a mark where each line was read.
(define (begin-dialogue! stops-to-wait?)
  (define (mark-read) (write-bytes #"\5" (make-program-output)))
  (define (stop) (mark-read) (stop-step! 'exit))
  (current-error-port (make-program-output))
  (give-line-by-line! mark-read (if stops-to-wait? stop void)))
