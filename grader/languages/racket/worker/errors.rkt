#lang racket/base
;; What was raised, as a reply in the words of the program's own language.

(require lang/private/rewrite-error-message "expanding.rkt")
(provide (struct-out missing) (struct-out leaving) reply-for message-of)

(struct missing (name defined))
(struct leaving (status))

(define refusals
  #hash(("28" . disk) ("27" . disk) ("24" . files) ("11" . processes) ("101" . network)
        ("30" . file) ("13" . file) ("1" . other)))

(define (message-of raised teaching?)
  (define message
    (cond [(not (exn? raised)) (format "uncaught exception: ~e" raised)]
          [teaching? (get-rewriten-error-message raised)]
          [else (exn-message raised)]))
  (regexp-replace (regexp-quote (path->string (current-load-relative-directory)))
                  (substring message 0 (min 2000 (string-length message)))
                  ""))

;; `line` is 0 if none of the program's code has run, and `trace` turns a line into frames.
(define (reply-for raised line trace teaching?)
  (define (raised-reply message cause [line line]) `(raised "" ,message ,(trace line) () ,cause))
  (cond
    [(missing? raised) `(missing ,(missing-name raised) ,(missing-defined raised))]
    [(eq? raised 'recursion) (raised-reply "" 'recursion)]
    [(leaving? raised) (raised-reply (number->string (leaving-status raised)) 'exit)]
    [(malformed? raised)
     (raised-reply (message-of (malformed-error raised) teaching?) 'malformed (malformed-line raised))]
    [(exn:fail:out-of-memory? raised) `(outofmemory ,(trace line))]
    [else
     (define message (message-of raised teaching?))
     (define (found pattern) (cond [(regexp-match pattern message) => cadr] [else #f]))
     (define refusal (hash-ref refusals (found #px"system error: [^\n]*; errno=(\\d+)") #f))
     (define path (found #px"\n  (?:\\w+ )?path: ([^\n]*)"))
     (cond
       [(exn:fail:network? raised) `(blocked network "" ,(trace line))]
       [refusal `(blocked ,(if (and path (eq? refusal 'other)) 'file refusal) ,(or path "") ,(trace line))]
       [(found #px"^(\\.+): expected a finished expression") (raised-reply message 'unwritten)]
       [(exn:fail:contract:arity? raised) (raised-reply message (if (zero? line) 'arity 'undefined))]
       [(or (exn:fail:contract:variable? raised) (exn:fail:syntax? raised)) (raised-reply message 'undefined)]
       [else (raised-reply message "")])]))
