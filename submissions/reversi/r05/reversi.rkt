;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname reversi) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #f)))
(define-struct piece (team loc))
;; A Team is (anyof "red" "blue")
;; A Piece is a (make-piece Team Posn)
;; requires: both parts of loc are from 0 to 7

(define east (make-posn 1 0))
(define row (cons (make-piece "blue" (make-posn 1 0))
                   (cons (make-piece "red" (make-posn 2 0)) empty)))

(define directions
  (list (make-posn 1 0) (make-posn 0 1) (make-posn -1 0) (make-posn 0 -1)
        (make-posn 1 1) (make-posn -1 1) (make-posn -1 -1) (make-posn 1 -1)))

;; (move square direction) produces the neighbour of square in direction.
;; move: Posn Posn -> Posn
;; Example:
(check-expect (move (make-posn 3 4) east) (make-posn 4 4))

(define (move square direction)
  (make-posn (+ (posn-x square) (posn-x direction)) (+ (posn-y square) (posn-y direction))))

;; Tests:
(check-expect (move (make-posn 0 0) (make-posn -1 1)) (make-posn -1 1))

;; (owner board square) produces the team that holds square on board, or "none".
;; owner: (listof Piece) Posn -> Str
;; Example:
(check-expect (owner row (make-posn 2 0)) "red")

(define (owner board square)
  (cond [(empty? board) "none"]
        [(equal? (piece-loc (first board)) square) (piece-team (first board))]
        [else (owner (rest board) square)]))

;; Tests:
(check-expect (owner row (make-posn 8 0)) "none")

;; (count-flips-help board player next direction flips-so-far) produces the flips that player
;;   gets on board along the row from next in direction, counting on from flips-so-far.
;; count-flips-help: (listof Piece) Team Posn Posn Nat -> Nat
;; requires: no square of board is used twice, and direction leads to a neighbour
;; Examples:
(check-expect (count-flips-help row "red" (make-posn 3 0) east 2) 0)
(check-expect (count-flips-help row "red" (make-posn 2 0) east 1) 1)

(define (count-flips-help board player next direction flips-so-far)
  (cond [(string=? (owner board next) "none") 0]
        [(string=? (owner board next) player) flips-so-far]
        [else
         (count-flips-help board player (move next direction) direction (add1 flips-so-far))]))

;; Tests:
(check-expect (count-flips-help row "blue" (make-posn 1 0) east 0) 0)

;; (count-flips-one board player current direction) produces the flips on board in direction,
;;   if player plays at current.
;; count-flips-one: (listof Piece) Team Posn Posn -> Nat
;; requires: no square of board is used twice, current is an empty square of the board,
;;   and direction leads to a neighbour
;; Example:
(check-expect (count-flips-one row "red" (make-posn 0 0) east) 1)

(define (count-flips-one board player current direction)
  (count-flips-help board player (move current direction) direction 0))

;; Tests:
(check-expect (count-flips-one row "blue" (make-posn 0 0) east) 0)

;; (sum-flips board player current dirs) produces the flips on board in all of dirs,
;;   if player plays at current.
;; sum-flips: (listof Piece) Team Posn (listof Posn) -> Nat
;; Example:
(check-expect (sum-flips row "red" (make-posn 0 0) (cons east empty)) 1)

(define (sum-flips board player current dirs)
  (cond [(empty? dirs) 0]
        [else (+ (count-flips-help board player
                                   (make-posn (+ (posn-x current) (posn-x (first dirs)))
                                              (+ (posn-y current) (posn-y (first dirs))))
                                   (first dirs) 0)
                 (sum-flips board player current (rest dirs)))]))

;; Tests:
(check-expect (sum-flips row "red" (make-posn 0 0) empty) 0)

;; (count-flips-all board player current) produces all the flips on board, if player plays at
;;   current.
;; count-flips-all: (listof Piece) Team Posn -> Nat
;; requires: no square of board is used twice, and current is an empty square of the board
;; Example:
(check-expect (count-flips-all row "blue" (make-posn 3 0)) 1)

(define (count-flips-all board player current)
  (sum-flips board player current directions))

;; Tests:
(check-expect (count-flips-all empty "red" (make-posn 4 4)) 0)
