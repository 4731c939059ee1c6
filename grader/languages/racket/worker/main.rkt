#lang racket/base
;; The worker: it answers the runner's requests, as docs/languages.md describes them.

(require ffi/unsafe/vm
         "channel.rkt" "compiling.rkt" "expanding.rkt" "libraries.rkt" "program.rkt" "reading.rkt"
         "translating.rkt")
(provide prepare work)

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
  (define collector (vm-primitive 'collect-request-handler))
  (define usual (collector))
  (collector set-aside)
  (for-each warm languages)
  (set-aside)
  (collector usual))

;; Expanding and compiling something once leaves far less to do for the program.
(define (warm language)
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
  (for ([request (in-producer next-request #f)])
    (define (field name) (hash-ref request name))
    (if (equal? (field "do") "load")
        (apply load-file (map field '("file" "skip" "only_definitions" "only_compile")))
        (run-cases (field "cases")))))

;; Says where a slow call is, though only the runner can stop it. It also collects old garbage,
;; which Racket would let grow as large as the whole runtime.
(define (watch kept-bytes slack-bytes)
  (sleep tick-seconds)
  (report-if-busy)
  (define full? (> (current-memory-use) (+ kept-bytes slack-bytes)))
  (when full? (collect-garbage))
  (watch (if full? (current-memory-use) kept-bytes) slack-bytes))

;; With no server, each worker starts cold, and readies only the languages that its files mention.
(module+ main
  (define (mentioned? pattern)
    (for/or ([path (directory-list)]
             #:when (and (regexp-match? #rx"[.]rkt$" path) (file-exists? path)))
      (call-with-input-file path (λ (in) (regexp-match? pattern in)))))
  (prepare (append (if (mentioned? #px"htdp|^(?!.*#lang)") (list (car levels)) '())
                   (if (mentioned? #px"#lang racket\\s") '(racket) '())))
  (work void))
