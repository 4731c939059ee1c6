#lang racket/base
;; What was raised, as a reply in the words of the program's own language.

(require lang/private/rewrite-error-message racket/list racket/string
         "expanding.rkt" "input.rkt" "libraries.rkt" "session.rkt")
(provide (struct-out missing) reply-for message-of unwritten? clean-exit?)

;; A function that the program lacks, and the names of those that it has.
(struct missing (name defined))

(define max-message-characters 2000)

;; What the sandbox has refused, by errno: ENOSPC, EFBIG, EMFILE, EAGAIN, ENETUNREACH, EROFS, EACCES
;; and EPERM.
(define refusals
  #hash(("28" . disk) ("27" . disk) ("24" . files) ("11" . processes) ("101" . network)
        ("30" . file) ("13" . file) ("1" . other)))
(define errno-not-found "2")

;; A template's dots, or what stands for them in `#lang racket`.
(define placeholder-message
  #px"^\\.{2,}: |^(?:\\S+: )?(?i:not (yet )?implemented|unimplemented|todo)\\W*$")

(define (message-of raised teaching?)
  (define message
    (cond [(not (exn? raised)) (format "uncaught exception: ~e" raised)]
          [teaching? (get-rewriten-error-message raised)]
          [else (exn-message raised)]))
  (string-replace (substring message 0 (min max-message-characters (string-length message)))
                  (path->string (own-folder))
                  ""))

;; Whether a form failed to compile only because it is still a template.
(define (unwritten? fault teaching?)
  (regexp-match? placeholder-message (message-of (malformed-error fault) teaching?)))

(define (raised-reply message frames cause [outside ""])
  `(raised "" ,message ,frames () ,cause ,outside))

(define (clean-exit? reply)
  (and (eq? (first reply) 'raised) (eq? (sixth reply) 'exit) (equal? (third reply) "0")))

;; `line` is 0 if none of the program's code has run, and `trace` turns a line into frames.
(define (reply-for raised line trace teaching?)
  (cond
    [(missing? raised) `(missing ,(missing-name raised) ,(missing-defined raised))]
    [(stopped? raised)
     (define cause (stopped-cause raised))
     (define message (if (eq? cause 'exit) (number->string (stopped-status raised)) ""))
     (raised-reply message (trace line) cause)]
    [(no-window? raised) `(blocked window "" ,(trace line))]
    [(and (malformed? raised) (no-window? (malformed-error raised)))
     (reply-for (malformed-error raised) (malformed-line raised) trace teaching?)]
    [(malformed? raised)
     (raised-reply (message-of (malformed-error raised) teaching?)
                   (trace (malformed-line raised))
                   (if (unwritten? raised teaching?) 'unwritten 'malformed))]
    [(exn:fail:out-of-memory? raised) `(outofmemory ,(trace line))]
    [(exn:fail:network? raised) `(blocked network "" ,(trace line))]
    [else
     (define message (message-of raised teaching?))
     (or (sandbox-reply message (trace line))
         (raised-reply message (trace line) (cause-of raised message line)))]))

;; Why no `check-error` may accept this, or else "".
(define (cause-of raised message line)
  (cond [(regexp-match? placeholder-message message) 'unwritten]
        [(exn:fail:contract:arity? raised) (if (zero? line) 'arity 'undefined)]
        [(or (exn:fail:contract:variable? raised) (exn:fail:syntax? raised)) 'undefined]
        [(and (exn:fail:contract? raised) (input-ran-out?) (string-contains? message "#<eof>")) 'input]
        [else ""]))

;; The reply for an error that the sandbox caused, or else #f.
(define (sandbox-reply message frames)
  (define (field pattern) (cond [(regexp-match pattern message) => second] [else #f]))
  (define errno (field #px"system error: [^\n]*; errno=(\\d+)"))
  (define path (field #px"\n  (?:\\w+ )?path: ([^\n]*)"))
  (define refusal (hash-ref refusals errno #f))
  (cond [(and path (eq? refusal 'other)) `(blocked file ,path ,frames)]
        [refusal `(blocked ,refusal ,(or path "") ,frames)]
        [(and (equal? errno errno-not-found) (path-string? path) (outside? path))
         (raised-reply message frames "" path)]
        [else #f]))

;; The sandbox hides such a path, so it may be there after all.
(define (outside? path)
  (define temporary (path->string (find-system-path 'temp-dir)))
  (and (or (regexp-match? #rx"^(/|[.][.])" path) (link-exists? (first (explode-path path))))
       (not (string-prefix? path temporary))))
