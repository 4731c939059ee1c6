#lang racket/base
;; Requests come on standard input. Replies share standard output with what the program prints.

(require "data.rkt")
(provide next-request set-marker! reply printer)

(define requests (current-input-port))
(define channel (current-output-port))
(define marker "")
(define lock (make-semaphore 1))

(define (in-turn write)
  (dynamic-wind (λ () (semaphore-wait lock)) write (λ () (semaphore-post lock))))

(define (set-marker! text) (set! marker text))

;; A table of the request's fields, or #f at the end of input.
(define (next-request)
  (define line (read-line requests))
  (and (string? line) (apply hash (parse-json line))))

(define (reply datum)
  (define text (open-output-bytes))
  (write-string marker text)
  (write-json datum text)
  (newline text)
  (in-turn (λ () (write-bytes (get-output-bytes text #t) channel) (flush-output channel))))

;; A port for the program, which it may close without closing the channel.
(define (printer)
  (define (print-bytes data start end . _)
    (in-turn (λ () (write-bytes data channel start end))))
  (make-output-port 'stdout always-evt print-bytes void))
