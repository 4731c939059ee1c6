#lang racket/base
;; The worker: it answers the runner's requests, as docs/languages.md describes them.

(require ffi/unsafe/vm
         "channel.rkt" "compiling.rkt" "expanding.rkt" "leftovers.rkt" "libraries.rkt"
         "position.rkt" "program.rkt" "reading.rkt" "tracing.rkt")
(provide prepare work (struct-out service) use-service!)

;; What the worker readies beside the languages, and how it answers `load` and `run`.
(struct service (warm-up load run))
(define current-service (service void (λ (request) (serve-load request)) run-cases))
(define (use-service! chosen) (set! current-service chosen))

(define tick-seconds 0.1)
;; A waiting call takes a few words, so recursion meets its own limit before that of memory.
(define bytes-per-call 128)

(define-namespace-anchor anchor)

;; All that comes before the program, and so is not charged to it.
(define (prepare languages)
  (current-namespace (namespace-anchor->empty-namespace anchor))
  (own-folder (current-directory))
  (error-print-source-location #f)
  (install-loaders!)
  (start-expander)
  ;; What is loaded now is set aside for good. So it is copied once rather than from generation
  ;; to generation, and no later collection copies it into the program's memory.
  (define set-aside (vm-eval '(lambda () (collect (collect-maximum-generation) 'static))))
  (define collect-handler (vm-primitive 'collect-request-handler))
  (define usual-handler (collect-handler))
  (collect-handler set-aside)
  (for-each warm-up languages)
  ((service-warm-up current-service))
  (set-aside)
  (collect-handler usual-handler))

;; Expanding and compiling something once leaves far less to do for the program.
(define (warm-up language)
  (define forms
    '((define-struct pair-of (one other))
      (define limit 2)
      (define (f x)
        (cond [(and (> x limit) (or true (empty? x))) (f (pair-of-one x))]
              [else (make-pair-of 'a (if x "b" (g x)))]))
      (define (g x) (first x))
      (g 1)))
  (define program (source language (map (λ (form) (datum->syntax #f form)) forms)))
  (when (level-of language) (dynamic-require 'htdp/bsl/runtime #f))
  (compile-body (expansion-body (expand-source "" program)) ""))

(define (work limit-memory)
  (define hello (next-request))
  (define memory-bytes (hash-ref hello "memory_bytes"))
  (set-marker! (hash-ref hello "marker"))
  (own-folder (current-directory))
  (current-load-relative-directory (current-directory))
  (limit-depth! (quotient memory-bytes bytes-per-call))
  (limit-memory memory-bytes)
  (thread (λ () (watch (current-memory-use) (quotient memory-bytes 4))))
  (reply '(ready))
  (serve-requests))

(define has-run-cases? #f)

(define (serve-requests)
  (define request (next-request))
  (case (and request (hash-ref request "do"))
    [("load")
     (unless (and has-run-cases? (has-leftovers?))
       ((service-load current-service) request)
       (serve-requests))]
    [("trace")
     (set! has-run-cases? #t)
     (serve-trace request)
     (serve-requests)]
    [("run")
     (set! has-run-cases? #t)
     ((service-run current-service) (hash-ref request "cases"))
     (serve-requests)]))

(define (serve-load request)
  (define failure (open-file (hash-ref request "file")))
  (unless (or failure (hash-ref request "only_compile"))
    (load-program (hash-ref request "skip") (hash-ref request "only_definitions")))
  (reply (or failure '(loaded))))

;; Says where a slow call is, though only the runner can stop it. It also collects old garbage,
;; which Racket would let grow as large as the whole runtime.
(define (watch kept-bytes slack-bytes)
  (sleep tick-seconds)
  (report-if-busy)
  (cond [(> (current-memory-use) (+ kept-bytes slack-bytes))
         ;; The system may not get the memory back, and a later objective would be charged for it.
         (when has-run-cases? (note-leftover!))
         (collect-garbage)
         (watch (current-memory-use) slack-bytes)]
        [else (watch kept-bytes slack-bytes)]))

;; With no server, each worker starts cold, and readies only the languages that its files mention.
(module+ main
  (define (mentioned? pattern)
    (for/or ([path (directory-list)]
             #:when (and (regexp-match? #rx"[.]rkt$" path) (file-exists? path)))
      (call-with-input-file path (λ (in) (regexp-match? pattern in)))))
  (prepare (append (if (mentioned? #px"htdp|^(?!.*#lang)") (list (car levels)) '())
                   (if (mentioned? #px"#lang racket\\s") '(racket) '())))
  (work void))
