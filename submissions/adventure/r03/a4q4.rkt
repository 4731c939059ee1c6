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

(define healthy (make-health 100 100))
(define broadsword (make-weapon 5 (make-health 10 10)))
(define claymore (make-weapon 52 (make-health 100 100)))
(define zelda (make-hero broadsword healthy 0))
(define ganon (make-hero claymore healthy 0))
(define stump (make-weapon 5 (make-health 10 0)))

;; (reduce health amount) produces health with amount less, but no less than nothing.
;; reduce: Health Nat -> Health
;; Example:
(check-expect (reduce healthy 5) (make-health 100 95))

(define (reduce health amount)
  (make-health (health-maximum health) (max 0 (- (health-current health) amount))))

;; Tests:
(check-expect (reduce healthy 101) (make-health 100 0))

;; (spent? health) determines whether nothing is left of health.
;; spent?: Health -> Bool
;; Example:
(check-expect (spent? healthy) false)

(define (spent? health)
  (zero? (health-current health)))

;; Tests:
(check-expect (spent? (make-health 3 0)) true)

;; (wear sword) produces sword after its turn to strike.
;; wear: Weapon -> Weapon
;; Example:
(check-expect (wear broadsword) (make-weapon 5 (make-health 10 9)))

(define (wear sword)
  (make-weapon (weapon-strike-damage sword) (reduce (weapon-durability sword) 1)))

;; Tests:
(check-expect (wear stump) stump)

;; (hurt life sword) produces what is left of life once sword has had its turn.
;; hurt: Health Weapon -> Health
;; Example:
(check-expect (hurt healthy claymore) (make-health 100 48))

(define (hurt life sword)
  (cond [(spent? (weapon-durability sword)) life]
        [else (reduce life (weapon-strike-damage sword))]))

;; Tests:
(check-expect (hurt healthy stump) healthy)

;; (battle hero enemy) produces hero after fighting enemy to the end.
;; battle: Hero Enemy -> Hero
;; requires: hero and enemy are alive, and each sword has at most 100 strikes left
;; Example:
(check-expect (battle ganon (make-enemy broadsword healthy))
              (make-hero (make-weapon 52 (make-health 100 98)) (make-health 100 95) 0))

(define (battle hero enemy)
  ...)

;; Tests:
(check-expect (battle zelda (make-enemy claymore healthy))
              (make-hero (make-weapon 5 (make-health 10 8)) (make-health 100 0) 0))
(check-expect (battle zelda (make-enemy broadsword healthy))
              (make-hero stump (make-health 100 50) 0))
(check-expect (battle (make-hero stump healthy 3) (make-enemy broadsword healthy))
              (make-hero stump (make-health 100 50) 3))
