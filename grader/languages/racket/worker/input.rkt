#lang racket/base
;; The program's standard input. The port outlives a step, since a program may keep it in a variable.

(provide make-program-input set-input! input-ran-out?)

;; A program that reads the end of its input so often is asking again and again for more.
(define max-reads-at-end 2000)

(define no-input (open-input-string ""))
(define remaining no-input)
(define reads-at-end 0)

(define (set-input! text)
  (set! remaining (if (equal? text "") no-input (open-input-string text)))
  (set! reads-at-end 0))

(define (input-ran-out?) (positive? reads-at-end))

(define (make-program-input when-insistent)
  (define (read-some buffer)
    (define count (read-bytes-avail!* buffer remaining))
    (when (eof-object? count)
      (set! reads-at-end (add1 reads-at-end))
      (when (> reads-at-end max-reads-at-end) (when-insistent)))
    count)
  (define (peek-some buffer skip progress)
    (peek-bytes-avail!* buffer skip #f remaining))
  (make-input-port 'stdin read-some peek-some void))
