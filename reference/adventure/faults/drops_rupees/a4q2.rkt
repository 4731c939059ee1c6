;; The first three lines of this file were inserted by DrRacket. They record metadata
;; about the language level of this file in a form that our tools can easily process.
#reader(lib "htdp-beginner-reader.ss" "lang")((modname a4q2) (read-case-sensitive #t) (teachpacks ()) (htdp-settings #(#t constructor repeating-decimal #f #t none #f () #t)))
;; Leaves the hero with no rupees after wielding a sword.

(define-struct health (maximum current))
;; A Health is a (make-health Nat Nat)
;; requires: current <= maximum

(define-struct weapon (strike-damage durability))
;; A Weapon is a (make-weapon Nat Health)
;; requires: strike-damage > 0

(define-struct hero (sword life rupee-total))
;; A Hero is a (make-hero Weapon Health Nat)

(define full (make-health 100 100))
(define broadsword (make-weapon 5 (make-health 10 10)))
(define claymore (make-weapon 52 (make-health 100 100)))
(define novice (make-hero broadsword full 0))
(define knight (make-hero claymore full 0))

;; (total-damage weapon) produces the damage that weapon can still deal before it breaks.
;; total-damage: Weapon -> Nat
(define (total-damage weapon)
  (* (weapon-strike-damage weapon) (health-current (weapon-durability weapon))))

;; (repair-sword weapon) produces a copy of weapon that is as good as new.
;; repair-sword: Weapon -> Weapon
(define (repair-sword weapon)
  (make-weapon (weapon-strike-damage weapon)
               (make-health (health-maximum (weapon-durability weapon))
                            (health-maximum (weapon-durability weapon)))))

;; (repair-and-wield-sword hero weapon) produces hero, armed with a mended copy of weapon.
;; repair-and-wield-sword: Hero Weapon -> Hero
(define (repair-and-wield-sword hero weapon)
  (make-hero (repair-sword weapon) (hero-life hero) 0))
