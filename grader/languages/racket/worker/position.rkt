#lang racket/base
;; Where the program is: the line of its latest call, and how many calls are waiting.
;; The code that translating.rkt makes keeps both up to date.

(require racket/fixnum)
(provide position line-slot room-slot
         current-line set-line! current-depth reset-position! limit-depth!)

;; The room is how many more calls may wait.
(define-values (line-slot room-slot) (values 0 1))
(define max-depth (most-positive-fixnum))
(define position (fxvector 0 max-depth))

;; 0 until some of the program's code has made a call.
(define (current-line) (fxvector-ref position line-slot))
(define (set-line! line) (fxvector-set! position line-slot line))
(define (current-depth) (- max-depth (fxvector-ref position room-slot)))

(define (limit-depth! calls)
  (set! max-depth calls)
  (reset-position!))

(define (reset-position!)
  (set-line! 0)
  (fxvector-set! position room-slot max-depth))
