#lang racket
;; Tight loops of many kinds, for racket.py. Each round of each prints its wall and CPU milliseconds,
;; and its result. The rounds are short and many, so that some are undisturbed.

(define ROUNDS 10)
(define MODULUS 7)
(struct point (x y))
(struct counter (value) #:mutable)
(struct node (left right) #:transparent)

(define (arithmetic) (for/fold ([sum 0]) ([i (in-range 1000000)]) (+ sum (modulo i MODULUS))))

(define (named-let)
  (let loop ([i 0]
             [sum 0])
    (if (= i 6000000)
        sum
        (loop (+ i 1)
              (+ sum i)))))

(define (floats)
  (let loop ([i 0] [sum 0.0])
    (if (< i 500000) (loop (+ i 1) (+ sum (* 0.5 i))) sum)))

(define (fibonacci n) (if (< n 2) n (+ (fibonacci (- n 1)) (fibonacci (- n 2)))))
(define (recursion) (fibonacci 30))

(define (even-steps? n) (or (zero? n) (odd-steps? (- n 1))))
(define (odd-steps? n) (and (not (zero? n)) (even-steps? (- n 1))))
(define (mutual-recursion) (even-steps? 8000000))

(define (next n) (+ n 1))
(define (small-calls) (let loop ([i 0]) (if (< i 6000000) (loop (next i)) i)))

(define (step n [size 1]) (+ n size))
(define (optional-arguments) (for/fold ([sum 0]) ([i (in-range 6000000)]) (step sum)))

(define (scale n #:by [factor 2]) (* n factor))
(define (keywords) (for/sum ([i (in-range 5000000)]) (scale i #:by 3)))

(define (structures)
  (for/fold ([p (point 0 0)] #:result (point-x p)) ([i (in-range 1000000)])
    (point (+ (point-y p) 1) (if (point? p) (point-x p) 0))))

(define (mutation)
  (define tally (counter 0))
  (for ([i (in-range 4000000)]) (set-counter-value! tally (+ 1 (counter-value tally))))
  (counter-value tally))

(define (matching) (for/sum ([i (in-range 6000000)]) (match (point i 1) [(point x y) y])))

(define (tree depth) (and (> depth 0) (node (tree (- depth 1)) (tree (- depth 1)))))
(define (size t) (if (node? t) (+ 1 (size (node-left t)) (size (node-right t))) 0))
(define (trees) (for/sum ([i (in-range 10)]) (size (tree 15))))

(define total 0)
(define (assignment)
  (set! total 0)
  (for ([i (in-range 3000000)]) (set! total (+ total 1)))
  total)

(define (count-items items) (if (empty? items) 0 (+ 1 (count-items (rest items)))))
(define (lists) (for/sum ([i (in-range 200)]) (count-items (map add1 (range 1000)))))

(define (vectors)
  (define ones (make-vector 1000 1))
  (for*/sum ([i (in-range 6000)] [one (in-vector ones)]) one))

(define (tables)
  (define counts (make-hash))
  (for ([i (in-range 60000)]) (hash-update! counts (modulo i 100) add1 0))
  (hash-ref counts 0))

(module+ main
  (for* ([loop (list arithmetic named-let floats recursion mutual-recursion small-calls
                     optional-arguments keywords structures mutation matching trees assignment
                     lists vectors tables)]
         [round (in-range ROUNDS)])
    (define wall-ms (current-inexact-milliseconds))
    (define cpu-ms (current-process-milliseconds))
    (define result (loop))
    (printf "~a ~a ~a ~a\n"
            (object-name loop)
            (- (current-inexact-milliseconds) wall-ms)
            (- (current-process-milliseconds) cpu-ms)
            result)))
