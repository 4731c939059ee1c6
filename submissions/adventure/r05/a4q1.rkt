;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname a4q1) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #t)))
;; (leg from end) produces the length of the straight line from from to end.
;; leg: Posn Posn -> Num
;; Example:
(check-expect (leg (make-posn 0 0) (make-posn 3 4)) 5)

(define (leg from end)
  (sqrt (+ (sqr (- (posn-x end) (posn-x from))) (sqr (- (posn-y end) (posn-y from))))))

;; Tests:
(check-within (leg (make-posn 1 1) (make-posn 0 0)) 1.414 0.001)

;; (path-length a b c) produces how far it is from a to b and then on to c.
;; path-length: Posn Posn Posn -> Num
;; Example:
(check-expect (path-length (make-posn 0 0) (make-posn 1 0) (make-posn 2 0)) 2)

(define (path-length a b c)
  (+ (leg a b) (leg b c)))

;; Tests:
(check-expect (path-length (make-posn 0 0) (make-posn -3 4) (make-posn -3 0)) 9)
(check-within (path-length (make-posn 0 0) (make-posn 1 1) (make-posn 2 0)) 2.828 0.001)

;; (shortest-path-length a b c) produces the length of the best way to visit a, b and c.
;; shortest-path-length: Posn Posn Posn -> Num
;; Example:
(check-expect (shortest-path-length (make-posn 2 0) (make-posn 0 0) (make-posn 1 0)) 2)

(define (shortest-path-length a b c)
  (- (max (- (path-length a b c)) (- (path-length b a c)) (- (path-length a c b)))))

;; Tests:
(check-expect (shortest-path-length (make-posn 0 0) (make-posn 0 3) (make-posn 0 7)) 7)
(check-expect (shortest-path-length (make-posn 0 3) (make-posn 0 0) (make-posn 0 7)) 7)
