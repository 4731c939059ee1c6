#lang racket/base
;; Requests come on standard input. Replies share standard output with what the program prints.

(require "json.rkt")
(provide next-request set-marker! reply take-verdict-writer! make-program-output)

(define requests (current-input-port))
(define replies (current-output-port))
(define marker "")

(define (set-marker! text) (set! marker text))

;; A table of the request's fields, or #f at the end of input.
(define (next-request)
  (define line (read-line requests))
  (and (string? line) (apply hash (parse-json line))))

;; A program can require this module too. So only the first to ask may send a test's verdict.
(define verdict-writer-taken? #f)
(define (take-verdict-writer!)
  (begin0 (and (not verdict-writer-taken?) write-reply) (set! verdict-writer-taken? #t)))

(define (reply datum)
  (when (or (not (symbol? (car datum))) (equal? (symbol->string (car datum)) "tested"))
    (error 'reply "only a suite gives verdicts"))
  (write-reply datum))

(define (write-reply datum)
  (define text (open-output-bytes))
  (write-string marker text)
  (write-json datum text)
  (newline text)
  (as-only-writer (λ () (write-bytes (get-output-bytes text #t) replies) (flush-output replies))))

;; A port that the program may close without closing the channel.
(define (make-program-output)
  (define (print-bytes data start end . _)
    (as-only-writer (λ () (write-bytes data replies start end))))
  (make-output-port 'stdout always-evt print-bytes void))

;; The thread that is writing. A semaphore would stay taken if that thread were killed.
(define writer (box #f))
(define retry-seconds 0.0005)

(define (as-only-writer write)
  (dynamic-wind become-writer write (λ () (set-box! writer #f))))

(define (become-writer)
  (define other (unbox writer))
  (define free? (or (not other) (thread-dead? other)))
  (unless (and free? (box-cas! writer other (current-thread)))
    (sleep retry-seconds)
    (become-writer)))
