#lang racket/base
;; Recording the steps of a call, as `RecordCases` in grader/model/traces.py asks.
;;
;; The loaded program's functions are replaced by ones that tell of their steps. They are
;; interpreted, since few run for long, and the next load puts the usual ones back.

(require racket/list racket/unsafe/undefined syntax/kerncase
         "bindings.rkt" "channel.rkt" "compiling.rkt" "early.rkt" "instrumenting.rkt" "json.rkt"
         "program.rkt" "reading.rkt" "session.rkt" "translating.rkt" "values.rkt")
(provide serve-trace)

(define items-shown 10)
(define parts-shown 40)
(define characters-shown 200)
(define left-out '(opaque "…"))

;; `steps` are the latest first. A step is a vector, with the fields of a `RecordedStep`.
(struct recorder (request deadline steps count last-recorded stopped? greatest-depth deepest-at)
  #:mutable)
(define printed-field 4)
(define current #f)

;; A call that has not returned. It is `recorded?` if its beginning was.
(struct open-call (depth names arguments [recorded? #:mutable]))
(define call-key (make-continuation-mark-key))
;; While a value is being shown, the way out of doing so.
(define give-up-showing #f)

(define (serve-trace request)
  (define file (opened-file))
  (define seconds (hash-ref request "seconds"))
  (replace-functions! file)
  (define milliseconds
    (* 1000 (if (decimal? seconds) (string->number (decimal-text seconds)) seconds)))
  (define deadline (+ (current-process-milliseconds) milliseconds))
  (set! current (recorder request deadline '() 0 0 #f 0 0))
  (run-cases (hash-ref request "cases"))
  (reply `(recording ,(map vector->list (reverse (recorder-steps current)))
                     ,(recorder-count current)
                     ,(recorder-stopped? current)
                     ,(recorder-deepest-at current)
                     ,(or (opened-lines file) '()))))

(define (replace-functions! file)
  (define name (opened-name file))
  (define boxes (compiled-boxes (opened-compiled file)))
  (define written (written-parts (source-forms (opened-source file))))
  (define assigned (assigned-variables (expanded-body)))
  (define facts (module-facts name boxes assigned))
  (for ([form (expanded-body)])
    (kernel-syntax-case form #f
      [(define-values (id) value)
       (and (only-makes-function? #'value)
            (procedure? (unbox (box-of #'id boxes)))
            (not (hash-ref assigned (variable-key #'id) #f)))
       (let ([telling (instrument #'value name written on-call on-clause)]
             [line (or (line-of #'value name) 1)])
         (set-box! (box-of #'id boxes) ((interpreted-thunk telling (list #'id) line facts))))]
      [_ (void)])))

;;; Steps

(define (innermost-call) (continuation-mark-set-first #f call-key #f))

(define (on-call function body . arguments)
  (when give-up-showing (give-up-showing left-out))
  (define caller (innermost-call))
  (define depth (if caller (add1 (open-call-depth caller)) 0))
  (define call (open-call depth (written-function-parameters function) arguments #f))
  (define line (written-function-line function))
  (when (> depth (recorder-greatest-depth current))
    (set-recorder-greatest-depth! current depth)
    (set-recorder-deepest-at! current (add1 (recorder-count current))))
  (when (takes-step?)
    (set-open-call-recorded?! call #t)
    (add-step! 'call line call
               #:changed (bindings-of call) #:name (written-function-name function)))
  (define (run) (with-continuation-mark call-key call (body)))
  (define results (call-with-values (if caller run (λ () (listening run))) list))
  (when (takes-step?)
    (add-step! 'return line call #:result (shown-results results)))
  (apply values results))

(define (on-clause line)
  (define call (innermost-call))
  (when (and call (takes-step?)) (add-step! 'line line call)))

;; Counts a step, and says whether to record it.
(define (takes-step?)
  (define (asked field) (hash-ref (recorder-request current) field))
  (define count (add1 (recorder-count current)))
  (define recorded?
    (not (for/or ([gap (in-list (asked "gaps"))]) (< (first gap) count (add1 (second gap))))))
  (when (or (> count (asked "stop_at"))
            (and (or recorded? (zero? (remainder count 1000)))
                 (> (current-process-milliseconds) (recorder-deadline current))))
    (set-recorder-stopped?! current #t)
    (stop-step! 'recursion))
  (set-recorder-count! current count)
  recorded?)

(define (add-step! kind line call #:changed [changed '()] #:name [name ""] #:result [result (void)])
  (define skipped (- (recorder-count current) (recorder-last-recorded current) 1))
  (define variables (if (open-call-recorded? call) (void) (bindings-of call)))
  (define step (vector kind line (open-call-depth call) changed "" 0 skipped variables name result))
  (set-open-call-recorded?! call #t)
  (set-recorder-last-recorded! current (recorder-count current))
  (set-recorder-steps! current (cons step (recorder-steps current))))

(define (listening thunk)
  (define port (current-output-port))
  (define (print-bytes data start end . _)
    (note-printed! (bytes->string/utf-8 data #\? start end))
    (write-bytes data port start end))
  (parameterize ([current-output-port (make-output-port 'stdout always-evt print-bytes void)])
    (thunk)))

(define (note-printed! text)
  (when (= (recorder-last-recorded current) (recorder-count current))
    (define step (first (recorder-steps current)))
    (vector-set! step printed-field (clipped (string-append (vector-ref step printed-field) text)))))

;;; Values

;; A keyword or an optional parameter can give a function more parameters than were written.
(define (bindings-of call)
  (for/list ([name (open-call-names call)]
             [argument (open-call-arguments call)]
             #:unless (eq? argument unsafe-undefined))
    (list name (shown argument))))

(define (shown-results results)
  (if (= (length results) 1)
      (shown (first results))
      `(opaque ,(format "~a values" (length results)))))

;; If printing a value would call one of the program's functions, it is left out.
(define (shown value)
  (define encoded
    (let/ec give-up
      (set! give-up-showing give-up)
      (with-handlers ([exn:fail? (λ (_) left-out)])
        (seeing-structures (λ () (encode-briefly value (λ () (give-up left-out))))))))
  (set! give-up-showing #f)
  (pruned encoded))

(define (encode-briefly value when-large)
  (cond [(procedure? value) `(opaque ,(format "~a" (or (object-name value) 'lambda)))]
        [(and (list? value) (> (length value) items-shown))
         (define start (second (encode (take value items-shown) (level) when-large)))
         `(list (,@start (opaque ,(format "… ~a more" (- (length value) items-shown)))))]
        [else (encode value (level) when-large)]))

(define (pruned encoded)
  (define parts 0)
  (define (prune-all items)
    (cond [(null? items) '()]
          [(> parts parts-shown) (list left-out)]
          [else (let ([item (prune (first items))]) (cons item (prune-all (rest items))))]))
  (define (prune part)
    (set! parts (add1 parts))
    (cond [(string? part) (clipped part)]
          [(not (pair? part)) part]
          [(eq? (first part) 'list) `(list ,(prune-all (second part)))]
          [(eq? (first part) 'record) `(record ,(second part) ,(prune-all (third part)))]
          [else part]))
  (prune encoded))

(define (clipped text)
  (if (> (string-length text) characters-shown)
      (string-append (substring text 0 characters-shown) "…")
      text))
