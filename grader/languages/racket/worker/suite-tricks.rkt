#lang racket/base
;; Ways to fool a suite that sharing a process leaves open, and how each is noticed.

(require racket/file rackunit)
(provide (struct-out tampered) probe-checks defines-equality? equal-to-everything)

(struct tampered ())

;; Within a test case, a check that fails must raise. A program can set the parameter that sees to it.
(define (probe-checks)
  (define probe (tampered))
  (define raised?
    (with-handlers ([(λ (raised) (eq? raised probe)) (λ (_) #t)])
      ((current-check-around) (λ () (raise probe)))
      #f))
  (unless raised? (raise probe)))

(define (defines-equality? folder)
  (for/or ([path (in-directory folder)]
           #:when (and (regexp-match? #rx"[.]rkt$" path) (file-exists? path)))
    (regexp-match? #rx#"equal(-mode)?[+]hash" (file->bytes path))))

(define unlike-fields '((1 . 1000) (2 . -7) ("a" . "bc") ((1) . (2 3)) (a . b)))

;; Whether no two of the structures that `constructor` makes differ, of those that can be compared.
;; An honest equality tells some of them apart.
(define (equal-to-everything constructor)
  (define arity (procedure-arity constructor))
  (define (make field) (apply constructor (for/list ([_ arity]) field)))
  (define answers
    (for/list ([fields unlike-fields] #:when (exact-positive-integer? arity))
      (with-handlers ([(λ (_) #t) (λ (_) 'incomparable)])
        (equal? (make (car fields)) (make (cdr fields))))))
  (and (memq #t answers) (not (memq #f answers))))
