#lang racket

(define-struct point (x y))
(struct node (item rest))

(define (echo value) value)
(define-values (echo-int echo-nat echo-wide echo-float echo-bool echo-str echo-symbol echo-optional
                echo-list echo-tuple echo-sequence echo-dict echo-set echo-literal echo-record
                echo-recursive echo-union)
  (apply values (make-list 17 echo)))
(define calls 0)

(define (add a [b 10]) (+ a b))
(define (even? n) (zero? (remainder n 2)))
(define (half x) (/ x 2))
(define (size text) (string-length text))
(define (flip p) (make-point (point-y p) (point-x p)))
(define (backwards items) (reverse items))
(define (checked n) (if (negative? n) (error "it is negative") n))
(define (greet name) (printf "Hello, ~a\n" name))
(define (shout) (displayln (string-upcase (read-line))))

(define (count)
  (set! calls (add1 calls))
  calls)

(define (wrong n)
  (displayln "thinking")
  (add1 n))

(define (unwritten n) ...)
(define (divide n) (/ 1 n))
(define (spin n) (spin n))

(define (grow n)
  (let more ([kept '()]) (more (cons (make-vector 10000 n) kept))))

(define (chatter n)
  (displayln (make-string 400 #\s))
  (chatter n))

(define (descend n) (+ 1 (descend n)))
(define (leave n) (exit n))
