#lang racket/base
;; The worker: it answers the runner's requests, as docs/languages.md describes them.

(require ffi/unsafe/vm
         "channel.rkt" "expanding.rkt" "libraries.rkt" "program.rkt" "translating.rkt")
(provide prepare settle work)

(define tick-seconds 0.1)
;; A waiting call takes a few words, so recursion meets its own limit before that of memory.
(define bytes-per-call 128)

(define-namespace-anchor anchor)

;; All that comes before the program, and so is not charged to it.
(define (prepare)
  (current-namespace (namespace-anchor->empty-namespace anchor))
  (own-folder (current-directory))
  (error-print-source-location #f)
  (install-loaders!)
  (start-expander))

;; Sets aside all that is loaded, so that no later collection copies it into the program's memory.
(define (settle)
  (vm-eval '(collect (collect-maximum-generation) 'static)))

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

(module+ main
  (prepare)
  (settle)
  (work void))
