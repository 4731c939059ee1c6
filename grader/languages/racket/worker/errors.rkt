#lang racket/base
;; What was raised, as a reply in the words of the program's own language.

(require lang/private/rewrite-error-message racket/string "expanding.rkt" "libraries.rkt")
(provide (struct-out missing) (struct-out leaving) reply-for message-of)

(struct missing (name defined))
(struct leaving (status))

(define refusals
  #hash(("28" . disk) ("27" . disk) ("24" . files) ("11" . processes) ("101" . network)
        ("30" . file) ("13" . file) ("1" . other)))
(define not-found "2")
;; A template's dots, or what stands for them in `#lang racket`.
(define unwritten #px"^\\.{2,}: |^(?:\\S+: )?(?i:not (yet )?implemented|unimplemented|todo)\\W*$")

(define (message-of raised teaching?)
  (define message
    (cond [(not (exn? raised)) (format "uncaught exception: ~e" raised)]
          [teaching? (get-rewriten-error-message raised)]
          [else (exn-message raised)]))
  (string-replace (substring message 0 (min 2000 (string-length message)))
                  (path->string (own-folder)) ""))

;; `line` is 0 if none of the program's code has run, and `trace` turns a line into frames.
(define (reply-for raised line trace teaching?)
  (define (stopped message cause [line line] [outside ""])
    `(raised "" ,message ,(trace line) () ,cause ,outside))
  (define (blocked action detail) `(blocked ,action ,detail ,(trace line)))
  (cond
    [(missing? raised) `(missing ,(missing-name raised) ,(missing-defined raised))]
    [(eq? raised 'recursion) (stopped "" 'recursion)]
    [(leaving? raised) (stopped (number->string (leaving-status raised)) 'exit)]
    [(malformed? raised)
     (define message (message-of (malformed-error raised) teaching?))
     (stopped message (if (regexp-match? unwritten message) 'unwritten 'malformed)
              (malformed-line raised))]
    [(exn:fail:out-of-memory? raised) `(outofmemory ,(trace line))]
    [else
     (define message (message-of raised teaching?))
     (define (found pattern) (cond [(regexp-match pattern message) => cadr] [else #f]))
     (define errno (found #px"system error: [^\n]*; errno=(\\d+)"))
     (define refusal (hash-ref refusals errno #f))
     (define path (found #px"\n  (?:\\w+ )?path: ([^\n]*)"))
     (cond
       [(exn:fail:network? raised) (blocked 'network "")]
       [refusal (blocked (if (and path (eq? refusal 'other)) 'file refusal) (or path ""))]
       [(and (equal? errno not-found) (path-string? path) (outside? path))
        (stopped message "" line path)]
       [(regexp-match? unwritten message) (stopped message 'unwritten)]
       [(exn:fail:contract:arity? raised) (stopped message (if (zero? line) 'arity 'undefined))]
       [(or (exn:fail:contract:variable? raised) (exn:fail:syntax? raised))
        (stopped message 'undefined)]
       [else (stopped message "")])]))

;; The sandbox hides such a path, so it may be there after all.
(define (outside? path)
  (define temporary (path->string (find-system-path 'temp-dir)))
  (and (or (regexp-match? #rx"^(/|[.][.])" path) (link-exists? (car (explode-path path))))
       (not (string-prefix? path temporary))))
