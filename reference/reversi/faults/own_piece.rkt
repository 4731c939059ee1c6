;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname own_piece) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #t)))
;; The helper is wrong when the first square that it examines holds the player's own piece.

(define-struct piece (team loc))
;; A Team is (anyof "red" "blue")
;; A Piece is a (make-piece Team Posn)
;; requires: both parts of loc are from 0 to 7

(define east (make-posn 1 0))
(define line (cons (make-piece "blue" (make-posn 1 0))
                   (cons (make-piece "red" (make-posn 2 0)) empty)))

(define directions
  (list (make-posn 1 0) (make-posn 0 1) (make-posn -1 0) (make-posn 0 -1)
        (make-posn 1 1) (make-posn -1 1) (make-posn -1 -1) (make-posn 1 -1)))

;; (step square direction) produces the neighbour of square in direction.
;; step: Posn Posn -> Posn
(define (step square direction)
  (make-posn (+ (posn-x square) (posn-x direction)) (+ (posn-y square) (posn-y direction))))

;; (team-at board square) produces the team that holds square on board, or "none".
;; team-at: (listof Piece) Posn -> Str
(define (team-at board square)
  (cond [(empty? board) "none"]
        [(equal? (piece-loc (first board)) square) (piece-team (first board))]
        [else (team-at (rest board) square)]))

;; (follow board player next direction flips-so-far) produces the flips that player
;;   gets on board along the line from next in direction, counting on from flips-so-far.
;; follow: (listof Piece) Team Posn Posn Nat -> Nat
;; requires: no square of board is used twice, and direction leads to a neighbour
(define (follow board player next direction flips-so-far)
  (cond [(string=? (team-at board next) "none") 0]
        [(string=? (team-at board next) player) flips-so-far]
        [else
         (follow board player (step next direction) direction (add1 flips-so-far))]))

;; (count-flips-one board player current direction) produces the flips on board in direction,
;;   if player plays at current.
;; count-flips-one: (listof Piece) Team Posn Posn -> Nat
;; requires: no square of board is used twice, current is an empty square of the board,
;;   and direction leads to a neighbour
(define (count-flips-one board player current direction)
  (follow board player (step current direction) direction 0))

;; (count-flips-each board player current ways) produces the flips on board in all of ways,
;;   if player plays at current.
;; count-flips-each: (listof Piece) Team Posn (listof Posn) -> Nat
(define (count-flips-each board player current ways)
  (cond [(empty? ways) 0]
        [else (+ (count-flips-one board player current (first ways))
                 (count-flips-each board player current (rest ways)))]))

;; (count-flips-all board player current) produces all the flips on board, if player plays at
;;   current.
;; count-flips-all: (listof Piece) Team Posn -> Nat
;; requires: no square of board is used twice, and current is an empty square of the board
(define (count-flips-all board player current)
  (count-flips-each board player current directions))

(define (count-flips-help board player next direction flips-so-far)
  (+ (follow board player next direction flips-so-far)
     (cond [(string=? (team-at board next) player) 1] [else 0])))
