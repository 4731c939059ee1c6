;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname a4q4) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #t)))
(define-struct health (maximum current))
;; A Health is a (make-health Nat Nat)
;; requires: current <= maximum

(define-struct weapon (strike-damage durability))
;; A Weapon is a (make-weapon Nat Health)
;; requires: strike-damage > 0

(define-struct hero (sword life rupee-total))
;; A Hero is a (make-hero Weapon Health Nat)

(define-struct enemy (sword life))
;; An Enemy is a (make-enemy Weapon Health)

(define whole (make-health 100 100))
(define broadsword (make-weapon 5 (make-health 10 10)))
(define claymore (make-weapon 52 (make-health 100 100)))
(define squire (make-hero broadsword whole 0))
(define paladin (make-hero claymore whole 0))
(define stump (make-weapon 5 (make-health 10 0)))

;; (reduce health amount) produces health with amount less, but no less than nothing.
;; reduce: Health Nat -> Health
;; Example:
(check-expect (reduce whole 5) (make-health 100 95))

(define (reduce health amount)
  (make-health (health-maximum health) (max 0 (- (health-current health) amount))))

;; Tests:
(check-expect (reduce whole 101) (make-health 100 0))

;; (spent? health) determines whether nothing is left of health.
;; spent?: Health -> Bool
;; Example:
(check-expect (spent? whole) false)

(define (spent? health)
  (zero? (health-current health)))

;; Tests:
(check-expect (spent? (make-health 3 0)) true)

;; (chip sword) produces sword after its turn to strike.
;; chip: Weapon -> Weapon
;; Example:
(check-expect (chip broadsword) (make-weapon 5 (make-health 10 9)))

(define (chip sword)
  (make-weapon (weapon-strike-damage sword) (reduce (weapon-durability sword) 1)))

;; Tests:
(check-expect (chip stump) stump)

;; (wound life sword) produces what is left of life once sword has had its turn.
;; wound: Health Weapon -> Health
;; Example:
(check-expect (wound whole claymore) (make-health 100 48))

(define (wound life sword)
  (cond [(spent? (weapon-durability sword)) life]
        [else (reduce life (weapon-strike-damage sword))]))

;; Tests:
(check-expect (wound whole stump) whole)

;; (rounds hero enemy hero-next?) produces hero at the end of a battle with enemy, in which
;;   hero-next? says whose turn it is.
;; rounds: Hero Enemy Bool -> Hero
;; Example:
(check-expect (rounds squire (make-enemy (make-weapon 100 whole) whole) false)
              (make-hero broadsword (make-health 100 0) 0))

(define (rounds hero enemy hero-next?)
  (cond [(or (spent? (hero-life hero)) (spent? (enemy-life enemy))) hero]
        [hero-next?
         (rounds (make-hero (chip (hero-sword hero)) (hero-life hero) (hero-rupee-total hero))
                (make-enemy (enemy-sword enemy) (wound (enemy-life enemy) (hero-sword hero)))
                false)]
        [else
         (rounds (make-hero (hero-sword hero) (wound (hero-life hero) (enemy-sword enemy))
                           (hero-rupee-total hero))
                (make-enemy (chip (enemy-sword enemy)) (enemy-life enemy))
                true)]))

;; Tests:
(check-expect (rounds squire (make-enemy stump whole) true) (make-hero stump whole 0))

;; (battle hero enemy) produces hero after fighting enemy to the end.
;; battle: Hero Enemy -> Hero
;; requires: hero and enemy are alive, and each sword has at most 100 strikes left
;; Example:
(check-expect (battle paladin (make-enemy broadsword whole))
              (make-hero (make-weapon 52 (make-health 100 98)) (make-health 100 95) 0))

(define (battle hero enemy)
  (rounds hero enemy true))

;; Tests:
(check-expect (battle squire (make-enemy claymore whole))
              (make-hero (make-weapon 5 (make-health 10 8)) (make-health 100 0) 0))
(check-expect (battle squire (make-enemy broadsword whole))
              (make-hero stump (make-health 100 50) 0))
(check-expect (battle (make-hero stump whole 3) (make-enemy broadsword whole))
              (make-hero stump (make-health 100 50) 3))
