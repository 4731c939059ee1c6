;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname a4q4) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #t)))
;; Ends the battle as soon as either sword is broken.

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

(define full (make-health 100 100))
(define broadsword (make-weapon 5 (make-health 10 10)))
(define claymore (make-weapon 52 (make-health 100 100)))
(define novice (make-hero broadsword full 0))
(define knight (make-hero claymore full 0))
(define stump (make-weapon 5 (make-health 10 0)))

;; (reduce health amount) produces health with amount less, but no less than nothing.
;; reduce: Health Nat -> Health
(define (reduce health amount)
  (make-health (health-maximum health) (max 0 (- (health-current health) amount))))

;; (spent? health) determines whether nothing is left of health.
;; spent?: Health -> Bool
(define (spent? health)
  (zero? (health-current health)))

;; (wear sword) produces sword after its turn to strike.
;; wear: Weapon -> Weapon
(define (wear sword)
  (make-weapon (weapon-strike-damage sword) (reduce (weapon-durability sword) 1)))

;; (wound life sword) produces what is left of life once sword has had its turn.
;; wound: Health Weapon -> Health
(define (wound life sword)
  (cond [(spent? (weapon-durability sword)) life]
        [else (reduce life (weapon-strike-damage sword))]))

;; (fight hero enemy hero-next?) produces hero at the end of a battle with enemy, in which
;;   hero-next? says whose turn it is.
;; fight: Hero Enemy Bool -> Hero
(define (fight hero enemy hero-next?)
  (cond [(or (spent? (hero-life hero)) (spent? (enemy-life enemy))) hero]
        [(and hero-next?
              (or (spent? (weapon-durability (hero-sword hero)))
                  (spent? (weapon-durability (enemy-sword enemy)))))
         hero]
        [hero-next?
         (fight (make-hero (wear (hero-sword hero)) (hero-life hero) (hero-rupee-total hero))
                (make-enemy (enemy-sword enemy) (wound (enemy-life enemy) (hero-sword hero)))
                false)]
        [else
         (fight (make-hero (hero-sword hero) (wound (hero-life hero) (enemy-sword enemy))
                           (hero-rupee-total hero))
                (make-enemy (wear (enemy-sword enemy)) (enemy-life enemy))
                true)]))

;; (battle hero enemy) produces hero after fighting enemy to the end.
;; battle: Hero Enemy -> Hero
;; requires: hero and enemy are alive, and each sword has at most 100 strikes left
(define (battle hero enemy)
  (fight hero enemy true))
