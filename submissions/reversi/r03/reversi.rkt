;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname reversi) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #f)))
(define-struct piece (team loc))
;; A Team is (anyof "red" "blue")
;; A Piece is a (make-piece Team Posn)
;; requires: both parts of loc are from 0 to 7

(define east (make-posn 1 0))
(define sample (cons (make-piece "blue" (make-posn 1 0))
                   (cons (make-piece "red" (make-posn 2 0)) empty)))

(define directions
  (list (make-posn 1 0) (make-posn 0 1) (make-posn -1 0) (make-posn 0 -1)
        (make-posn 1 1) (make-posn -1 1) (make-posn -1 -1) (make-posn 1 1)))

;; (neighbour square direction) produces the neighbour of square in direction.
;; neighbour: Posn Posn -> Posn
;; Example:
(check-expect (neighbour (make-posn 3 4) east) (make-posn 4 4))

(define (neighbour square direction)
  (make-posn (+ (posn-x square) (posn-x direction)) (+ (posn-y square) (posn-y direction))))

;; Tests:
(check-expect (neighbour (make-posn 0 0) (make-posn -1 1)) (make-posn -1 1))

;; (lookup board square) produces the team that holds square on board, or "none".
;; lookup: (listof Piece) Posn -> Str
;; Example:
(check-expect (lookup sample (make-posn 2 0)) "red")

(define (lookup board square)
  (cond [(empty? board) "none"]
        [(equal? (piece-loc (first board)) square) (piece-team (first board))]
        [else (lookup (rest board) square)]))

;; Tests:
(check-expect (lookup sample (make-posn 8 0)) "none")

;; (count-flips-help board player next direction flips-so-far) produces the flips that player
;;   gets on board along the sample from next in direction, counting on from flips-so-far.
;; count-flips-help: (listof Piece) Team Posn Posn Nat -> Nat
;; requires: no square of board is used twice, and direction leads to a neighbour
;; Examples:
(check-expect (count-flips-help sample "red" (make-posn 3 0) east 2) 0)
(check-expect (count-flips-help sample "red" (make-posn 2 0) east 1) 1)

(define (count-flips-help board player next direction flips-so-far)
  (cond [(string=? (lookup board next) "none") 0]
        [(string=? (lookup board next) player) flips-so-far]
        [else
         (count-flips-help board player (neighbour next direction) direction (add1 flips-so-far))]))

;; Tests:
(check-expect (count-flips-help sample "red" (make-posn 1 0) east 0) 1)

;; (count-flips-one board player current direction) produces the flips on board in direction,
;;   if player plays at current.
;; count-flips-one: (listof Piece) Team Posn Posn -> Nat
;; requires: no square of board is used twice, current is an empty square of the board,
;;   and direction leads to a neighbour
;; Example:
(check-expect (count-flips-one sample "red" (make-posn 0 0) east) 1)

(define (count-flips-one board player current direction)
  (count-flips-help board player (neighbour current direction) direction 0))

;; Tests:
(check-expect (count-flips-one sample "blue" (make-posn 0 0) east) 0)

;; (total board player current ways) produces the flips on board in all of ways,
;;   if player plays at current.
;; total: (listof Piece) Team Posn (listof Posn) -> Nat
;; Example:
(check-expect (total sample "red" (make-posn 0 0) (cons east empty)) 1)

(define (total board player current ways)
  (cond [(empty? ways) 0]
        [else (+ (count-flips-one board player current (first ways))
                 (total board player current (rest ways)))]))

;; Tests:
(check-expect (total sample "red" (make-posn 0 0) empty) 0)

;; (count-flips-all board player current) produces all the flips on board, if player plays at
;;   current.
;; count-flips-all: (listof Piece) Team Posn -> Nat
;; requires: no square of board is used twice, and current is an empty square of the board
;; Example:
(check-expect (count-flips-all sample "blue" (make-posn 3 0)) 1)

(define (count-flips-all board player current)
  (total board player current directions))

;; Tests:
(check-expect (count-flips-all empty "red" (make-posn 4 4)) 0)
