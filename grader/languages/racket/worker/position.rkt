#lang racket/base
;; Where the program is: the line of its latest call, and how many calls are waiting.
;; The code that translating.rkt makes keeps both up to date.

(require racket/fixnum)
(provide position line-slot depth-slot max-depth-slot
         current-line set-line! current-depth reset-position! limit-depth!)

(define-values (line-slot depth-slot max-depth-slot) (values 0 1 2))
(define position (fxvector 0 0 (most-positive-fixnum)))

;; 0 until some of the program's code has made a call.
(define (current-line) (fxvector-ref position line-slot))
(define (set-line! line) (fxvector-set! position line-slot line))
(define (current-depth) (fxvector-ref position depth-slot))
(define (limit-depth! calls) (fxvector-set! position max-depth-slot calls))

(define (reset-position!)
  (set-line! 0)
  (fxvector-set! position depth-slot 0))
