;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname a4q3) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #t)))
(define-struct health (maximum current))
;; A Health is a (make-health Nat Nat)
;; requires: current <= maximum

(define-struct weapon (strike-damage durability))
;; A Weapon is a (make-weapon Nat Health)
;; requires: strike-damage > 0

(define-struct hero (sword life rupee-total))
;; A Hero is a (make-hero Weapon Health Nat)

(define-struct chest (removed? contents))
;; A Chest is a (make-chest Bool (anyof Nat Weapon))
;; requires: a Weapon in a chest is new

(define fresh (make-health 100 100))
(define broadsword (make-weapon 5 (make-health 10 10)))
(define claymore (make-weapon 52 (make-health 100 100)))
(define link (make-hero broadsword fresh 0))
(define champion (make-hero claymore fresh 0))

;; (total-damage weapon) produces the damage that weapon can still deal before it breaks.
;; Example:
(check-expect (total-damage (make-weapon 5 (make-health 10 5))) 25)

(define (total-damage weapon)
  (* (weapon-strike-damage weapon) (health-current (weapon-durability weapon))))

;; Tests:
(check-expect (total-damage claymore) 5200)
(check-expect (total-damage (make-weapon 7 (make-health 10 0))) 0)

;; (open-chest hero chest) produces hero after taking from chest whatever is worth taking.
;; open-chest: Hero Chest -> Hero
;; Examples:
(check-expect (open-chest link (make-chest false 300)) (make-hero broadsword fresh 300))
(check-expect (open-chest link (make-chest false claymore)) champion)

(define (open-chest hero chest)
  (cond [(chest-removed? chest) hero]
        [(number? (chest-contents chest))
         (make-hero (hero-sword hero) (hero-life hero)
                    (+ (hero-rupee-total hero) (chest-contents chest)))]
        [else
         (if (> (total-damage (chest-contents chest)) (total-damage (hero-sword hero)))
             (make-hero (chest-contents chest) (hero-life hero) (hero-rupee-total hero))
             hero)]))

;; Tests:
(check-expect (open-chest link (make-chest true 300)) link)
(check-expect (open-chest champion (make-chest false broadsword)) champion)
(check-expect (open-chest link (make-chest false (make-weapon 10 (make-health 5 5)))) link)
(check-expect (open-chest (make-hero claymore fresh 2) (make-chest false 3))
              (make-hero claymore fresh 5))
