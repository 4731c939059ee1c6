#lang racket/base
;; The JSON of the protocol. The `json` library would read 0.1 as inexact, and is slow enough to use
;; up a call's time on a long list.

(provide (struct-out decimal) parse-json write-json hexadecimal)

;; A number with a point or an exponent, whose exactness is the program's language's to choose.
(struct decimal (text))

(define escapes
  #hasheqv((#\n . #\newline) (#\t . #\tab) (#\r . #\return) (#\b . #\backspace) (#\f . #\page)))

;; Only the runner's own compact JSON comes here. An object becomes a list of keys and values, and
;; null becomes #f.
(define (parse-json text)
  (define index 0)
  (define (peek) (string-ref text index))
  (define (skip! count) (set! index (+ index count)))
  (define (take!) (begin0 (peek) (skip! 1)))
  (define (read-value)
    (case (take!)
      [(#\[ #\{) (cond [(memv (peek) '(#\] #\})) (skip! 1) '()]
                       [else (read-items '())])]
      [(#\") (read-characters '())]
      [(#\t) (skip! (string-length "rue")) #t]
      [(#\f) (skip! (string-length "alse")) #f]
      [(#\n) (skip! (string-length "ull")) #f]
      [else (read-number (sub1 index) #t)]))
  (define (read-items earlier)
    (define items (cons (read-value) earlier))
    (if (memv (take!) '(#\, #\:)) (read-items items) (reverse items)))
  (define (read-characters earlier)
    (define character (take!))
    (case character
      [(#\") (list->string (reverse earlier))]
      [(#\\) (read-characters (cons (read-escape) earlier))]
      [else (read-characters (cons character earlier))]))
  (define (read-escape)
    (define letter (take!))
    (cond [(eqv? letter #\u)
           (skip! 4)
           (integer->char (string->number (substring text (- index 4) index) 16))]
          [else (hash-ref escapes letter letter)]))
  (define (read-number start whole?)
    (cond [(not (memv (peek) '(#\, #\] #\})))
           (define digit? (char<=? #\0 (take!) #\9))
           (read-number start (and whole? digit?))]
          [whole? (string->number (substring text start index))]
          [else (decimal (substring text start index))]))
  (read-value))

(define (write-json datum out)
  (cond [(list? datum) (write-array datum out)]
        [(hash? datum) (write-object datum out)]
        [(symbol? datum) (write-text (symbol->string datum) out)]
        [(string? datum) (write-text datum out)]
        [(number? datum) (write-string (number->string datum) out)]
        [(void? datum) (write-bytes #"null" out)]
        [else (write-bytes (if datum #"true" #"false") out)]))

(define (write-array items out)
  (write-bytes #"[" out)
  (for ([item (in-list items)] [index (in-naturals)])
    (unless (eqv? index 0) (write-bytes #"," out))
    (write-json item out))
  (write-bytes #"]" out))

(define (write-object table out)
  (write-bytes #"{" out)
  (for ([(key value) (in-hash table)] [index (in-naturals)])
    (unless (eqv? index 0) (write-bytes #"," out))
    (write-json key out)
    (write-bytes #":" out)
    (write-json value out))
  (write-bytes #"}" out))

(define (write-text text out)
  (write-bytes #"\"" out)
  (if (for/or ([character (in-string text)]) (needs-escape? character))
      (for ([character (in-string text)]) (write-string (escaped character) out))
      (write-string text out))
  (write-bytes #"\"" out))

(define (needs-escape? character)
  (or (char<? character #\space) (memv character '(#\" #\\))))

(define (escaped character)
  (if (needs-escape? character)
      (string-append "\\u00" (hexadecimal (bytes (char->integer character))))
      (string character)))

(define (hexadecimal data)
  (define (two-digits byte) (string-append (if (< byte 16) "0" "") (number->string byte 16)))
  (apply string-append (map two-digits (bytes->list data))))
