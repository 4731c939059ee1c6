#lang racket/base
;; The program's standard input. The port outlives a step, since a program may keep it in a variable.

(provide make-program-input set-input! input-ran-out? give-line-by-line!)

;; A program that reads the end of its input so often is asking again and again for more.
(define max-reads-at-end 2000)

(define no-input (open-input-string ""))
(define remaining no-input)
(define reads-at-end 0)

(define supply-more! void)

(define (set-input! text)
  (set! supply-more! void)
  (set! remaining (if (equal? text "") no-input (open-input-string text)))
  (set! reads-at-end 0))

;; For a dialogue. `before-line` is called as the program reaches for a line, and `at-end` when it
;; reaches for one too many.
(define (give-line-by-line! before-line at-end)
  (define untyped remaining)
  (define-values (typed keyboard) (make-pipe))
  (define (type-line!)
    (define line (read-line untyped))
    (cond [(string? line) (before-line) (write-string line keyboard) (newline keyboard)]
          [else (at-end) (close-output-port keyboard)]))
  (set! remaining typed)
  (set! supply-more! type-line!))

(define (once-supplied take)
  (define count (take))
  (cond [(eqv? count 0) (supply-more!) (take)]
        [else count]))

(define (input-ran-out?) (positive? reads-at-end))

(define (make-program-input when-insistent)
  (define (read-some buffer)
    (define count (once-supplied (λ () (read-bytes-avail!* buffer remaining))))
    (when (eof-object? count)
      (set! reads-at-end (add1 reads-at-end))
      (when (> reads-at-end max-reads-at-end) (when-insistent)))
    count)
  (define (peek-some buffer skip progress)
    (once-supplied (λ () (peek-bytes-avail!* buffer skip #f remaining))))
  (make-input-port 'stdin read-some peek-some void))
