#lang racket/base
;; Values to and from the JSON of the protocol. The `json` library would read 0.1 as inexact, and
;; is slow enough to use up a call's time on a long list.

(require racket/list)
(provide (struct-out decimal) parse-json write-json encode inexact-from)

;; A number with a point or an exponent, whose exactness is the program's language's to choose.
(struct decimal (text))

(define escapes
  #hasheqv((#\n . #\newline) (#\t . #\tab) (#\r . #\return) (#\b . #\backspace) (#\f . #\page)))

;; Only the runner's own compact JSON comes here. An object becomes a list of keys and values.
(define (parse-json text)
  (define at 0)
  (define (skip count value) (set! at (+ at count)) value)
  (define (next) (skip 1 (string-ref text at)))
  (define (items found)
    (define more (cons (value) found))
    (if (memv (next) '(#\, #\:)) (items more) (reverse more)))
  (define (escaped code)
    (if (eqv? code #\u)
        (skip 4 (integer->char (string->number (substring text at (+ at 4)) 16)))
        (hash-ref escapes code code)))
  (define (characters found)
    (define character (next))
    (case character
      [(#\") (list->string (reverse found))]
      [(#\\) (characters (cons (escaped (next)) found))]
      [else (characters (cons character found))]))
  (define (number start whole?)
    (case (string-ref text at)
      [(#\, #\] #\}) ((if whole? string->number decimal) (substring text start at))]
      [else (number start (and (char<=? #\0 (next) #\9) whole?))]))
  (define (value)
    (case (next)
      [(#\[ #\{) (if (memv (string-ref text at) '(#\] #\})) (skip 1 '()) (items '()))]
      [(#\") (characters '())]
      [(#\t) (skip 3 #t)]
      [(#\f) (skip 4 #f)]
      [(#\n) (skip 3 #f)]
      [else (number (sub1 at) #t)]))
  (value))

(define (write-json datum out)
  (cond [(list? datum)
         (write-bytes #"[" out)
         (for ([item (in-list datum)] [index (in-naturals)])
           (unless (eqv? index 0) (write-bytes #"," out))
           (write-json item out))
         (write-bytes #"]" out)]
        [(symbol? datum) (write-json (symbol->string datum) out)]
        [(string? datum)
         (write-bytes #"\"" out)
         (if (for/or ([character (in-string datum)]) (special? character))
             (for ([character (in-string datum)]) (write-string (escape character) out))
             (write-string datum out))
         (write-bytes #"\"" out)]
        [(number? datum) (write-string (number->string datum) out)]
        [else (write-bytes (cond [(void? datum) #"null"] [datum #"true"] [else #"false"]) out)]))

(define (special? character) (or (char<? character #\space) (memv character '(#\" #\\))))
(define (escape character)
  (if (special? character)
      (string-append "\\u00" (hexadecimal (bytes (char->integer character))))
      (string character)))
(define (hexadecimal data)
  (apply string-append (for/list ([byte data]) (substring (number->string (+ 256 byte) 16) 1))))

(define unbounded '((+inf.0 . "inf") (-inf.0 . "-inf") (+nan.0 . "nan")))
(define (inexact-from text)
  (or (for/first ([pair unbounded] #:when (equal? (cdr pair) text)) (car pair))
      (string->number (string-append "#i" text))))

;; These keep a reply within what the runner accepts.
(define most-depth 98)
(define most-parts 2600000)
(define most-bits 13000)
(define many-parts 5000)

;; `slow` is called once the value proves to be large.
(define (encode whole slow teaching?)
  (define parts 0)
  (let/ec give-up
    (define (spend! count)
      (when (<= parts many-parts (+ parts count -1)) (slow))
      (set! parts (+ parts count))
      (when (> parts most-parts) (give-up '(opaque "#<a value too large to show>"))))
    (let walk ([value whole] [depth 0])
      (define (each items) (for/list ([item (in-list items)]) (walk item (add1 depth))))
      (spend! (add1 (cond [(string? value) (quotient (string-length value) 4)]
                          [(exact-integer? value) (quotient (integer-length value) 32)]
                          [else 0])))
      (cond [(or (fixnum? value) (boolean? value) (string? value) (void? value)) value]
            [(> depth most-depth) (give-up '(opaque "#<a value that is nested too deeply>"))]
            [(list? value) `(list ,(each value))]
            [(symbol? value) `(symbol ,value)]
            [(char? value) `(char ,(string value))]
            [(bytes? value) `(bytes ,(hexadecimal value))]
            [(and (flonum? value) (rational? value) (not teaching?)) value]
            [(flonum? value)
             `(inexact ,(cond [(assv value unbounded) => cdr] [else (number->string value)]))]
            [(exact-integer? value) (if (huge? value) `(huge ,(number->string value 16)) value)]
            [(rational? value)
             (if (or (huge? (numerator value)) (huge? (denominator value)))
                 (walk (exact->inexact value) depth)
                 `(ratio ,(numerator value) ,(denominator value)))]
            [(structure value) => (λ (found) `(record ,(first found) ,(each (rest found))))]
            [else `(opaque ,(parameterize ([error-print-width 200]) (format "~e" value)))]))))

(define (huge? integer) (> (integer-length integer) most-bits))

;; A structure's name and fields, without the field that the teaching languages add at its end.
(define (structure value)
  (define (field-count type)
    (define-values (name given added get set immutable parent hidden?) (struct-type-info type))
    (+ given (if parent (field-count parent) 0)))
  (define-values (type hidden?) (struct-info value))
  (and type (not hidden?) (not (procedure? value))
       (not (regexp-match? #rx"^object:" (symbol->string (object-name type))))
       (cons (object-name type)
             (take (rest (vector->list (struct->vector value))) (field-count type)))))
