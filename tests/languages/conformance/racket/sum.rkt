#lang racket

(define (read-number) (string->number (read-line)))

(module+ main
  (define total (+ (read-number) (read-number)))
  (displayln total)
  (when (zero? total) (exit 3)))
