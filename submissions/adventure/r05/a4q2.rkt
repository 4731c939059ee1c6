;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-intermediate-reader.ss" "lang")((modname a4q2) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #t)))
(define-struct health (maximum current))
;; A Health is a (make-health Nat Nat)
;; requires: current <= maximum

(define-struct weapon (strike-damage durability))
;; A Weapon is a (make-weapon Nat Health)
;; requires: strike-damage > 0

(define-struct hero (sword life rupee-total))
;; A Hero is a (make-hero Weapon Health Nat)

(define fresh (make-health 100 100))
(define broadsword (make-weapon 5 (make-health 10 10)))
(define claymore (make-weapon 52 (make-health 100 100)))
(define link (make-hero broadsword fresh 0))
(define champion (make-hero claymore fresh 0))

;; (total-damage weapon) produces the damage that weapon can still deal before it breaks.
;; total-damage: Weapon -> Nat
;; Example:
(check-expect (total-damage (make-weapon 5 (make-health 10 5))) 25)

(define (total-damage weapon)
  (* (weapon-strike-damage weapon) (health-current (weapon-durability weapon))))

;; Tests:
(check-expect (total-damage claymore) 5200)
(check-expect (total-damage (make-weapon 7 (make-health 10 0))) 0)

;; (repair-sword weapon) produces a copy of weapon that is as good as new.
;; repair-sword: Weapon -> Weapon
;; Example:
(check-expect (repair-sword (make-weapon 5 (make-health 10 5))) broadsword)

(define (repair-sword weapon)
  (make-weapon (weapon-strike-damage weapon)
               (make-health (health-maximum (weapon-durability weapon))
                            (health-maximum (weapon-durability weapon)))))

;; Tests:
(check-expect (repair-sword claymore) claymore)
(check-expect (repair-sword (make-weapon 5 (make-health 10 0))) broadsword)

;; (repair-and-wield-sword hero weapon) produces hero, armed with a mended copy of weapon.
;; repair-and-wield-sword: Hero Weapon -> Hero
;; Example:
(check-expect (repair-and-wield-sword link (make-weapon 52 (make-health 100 50))) champion)

(define (repair-and-wield-sword hero weapon)
  (make-hero (repair-sword weapon) (hero-life hero) (hero-rupee-total hero)))

;; Tests:
(check-expect (repair-and-wield-sword (make-hero claymore (make-health 9 4) 7) broadsword)
              (make-hero broadsword (make-health 9 4) 7))
