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

(define fresh (make-health 100 100))
(define broadsword (make-weapon 5 (make-health 10 10)))
(define claymore (make-weapon 52 (make-health 100 100)))
(define link (make-hero broadsword fresh 0))
(define champion (make-hero claymore fresh 0))
(define stump (make-weapon 5 (make-health 10 0)))

;; (lower health amount) produces health with amount less, but no less than nothing.
;; lower: Health Nat -> Health
;; Example:
(check-expect (lower fresh 5) (make-health 100 95))

(define (lower health amount)
  (make-health (health-maximum health) (max 0 (- (health-current health) amount))))

;; Tests:
(check-expect (lower fresh 101) (make-health 100 0))

;; (spent? health) determines whether nothing is left of health.
;; spent?: Health -> Bool
;; Example:
(check-expect (spent? fresh) false)

(define (spent? health)
  (zero? (health-current health)))

;; Tests:
(check-expect (spent? (make-health 3 0)) true)

;; (dull sword) produces sword after its turn to strike.
;; dull: Weapon -> Weapon
;; Example:
(check-expect (dull broadsword) (make-weapon 5 (make-health 10 9)))

(define (dull sword)
  (make-weapon (weapon-strike-damage sword) (lower (weapon-durability sword) 1)))

;; Tests:
(check-expect (dull stump) stump)

;; (take-hit life sword) produces what is left of life once sword has had its turn.
;; take-hit: Health Weapon -> Health
;; Example:
(check-expect (take-hit fresh claymore) (make-health 100 48))

(define (take-hit life sword)
  (cond [(spent? (weapon-durability sword)) life]
        [else (lower life (weapon-strike-damage sword))]))

;; Tests:
(check-expect (take-hit fresh stump) fresh)

;; (take-turns hero enemy hero-next?) produces hero at the end of a battle with enemy, in which
;;   hero-next? says whose turn it is.
;; take-turns: Hero Enemy Bool -> Hero
;; Example:
(check-expect (take-turns link (make-enemy (make-weapon 100 fresh) fresh) false)
              (make-hero broadsword (make-health 100 0) 0))

(define (take-turns hero enemy hero-next?)
  (cond [(or (spent? (hero-life hero)) (spent? (enemy-life enemy))) hero]
        [(and (spent? (weapon-durability (hero-sword hero)))
              (spent? (weapon-durability (enemy-sword enemy))))
         hero]
        [hero-next?
         (take-turns (make-hero (dull (hero-sword hero)) (hero-life hero) (hero-rupee-total hero))
                (make-enemy (enemy-sword enemy) (take-hit (enemy-life enemy) (hero-sword hero)))
                false)]
        [else
         (take-turns (make-hero (hero-sword hero) (take-hit (hero-life hero) (enemy-sword enemy))
                           (hero-rupee-total hero))
                (make-enemy (dull (enemy-sword enemy)) (enemy-life enemy))
                true)]))

;; Tests:
(check-expect (take-turns link (make-enemy stump fresh) true) (make-hero stump fresh 0))

;; (battle hero enemy) produces hero after fighting enemy to the end.
;; battle: Hero Enemy -> Hero
;; requires: hero and enemy are alive, and each sword has at most 100 strikes left
;; Example:
(check-expect (battle champion (make-enemy broadsword fresh))
              (make-hero (make-weapon 52 (make-health 100 98)) (make-health 100 95) 0))

(define (battle hero enemy)
  (take-turns hero enemy true))

;; Tests:
(check-expect (battle link (make-enemy claymore fresh))
              (make-hero (make-weapon 5 (make-health 10 8)) (make-health 100 0) 0))
(check-expect (battle link (make-enemy broadsword fresh))
              (make-hero stump (make-health 100 50) 0))
(check-expect (battle (make-hero stump fresh 3) (make-enemy broadsword fresh))
              (make-hero stump (make-health 100 50) 3))
