;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname a4q1) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #t)))
;; Never tries the path that has the first point in the middle.

;; (distance start end) produces the length of the straight line from start to end.
;; distance: Posn Posn -> Num
(define (distance start end)
  (sqrt (+ (sqr (- (posn-x end) (posn-x start))) (sqr (- (posn-y end) (posn-y start))))))

;; (path-length a b c) produces how far it is from a to b and then on to c.
;; path-length: Posn Posn Posn -> Num
(define (path-length a b c)
  (+ (distance a b) (distance b c)))

;; (shortest-path-length a b c) produces the length of the best way to visit a, b and c.
;; shortest-path-length: Posn Posn Posn -> Num
(define (shortest-path-length a b c)
  (min (path-length a b c) (path-length a c b)))
