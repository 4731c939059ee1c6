#lang racket/base
;; Values to and from the JSON of the protocol. The `json` library would read 0.1 as inexact, and
;; is slow enough to use up a call's time on a long list.

(require racket/list)
(provide (struct-out decimal) parse-json write-json encode name-key structure-name)

;; A number with a point or an exponent, whose exactness is the program's language's to choose.
(struct decimal (text))

(define escapes #hasheqv((#\n . #\newline) (#\t . #\tab) (#\r . #\return) (#\b . #\backspace) (#\f . #\page)))

;; Only the runner's own compact JSON comes here. An object becomes a list of keys and values.
(define (parse-json text)
  (define at 0)
  (define (next!) (set! at (add1 at)) (string-ref text (sub1 at)))
  (define (skip count value) (set! at (+ at count)) value)
  (define (items)
    (case (string-ref text at)
      [(#\] #\}) (skip 1 '())]
      [else (let more ([found (list (value))])
              (if (memv (next!) '(#\, #\:)) (more (cons (value) found)) (reverse found)))]))
  (define (characters found)
    (define character (next!))
    (case character
      [(#\") (list->string (reverse found))]
      [(#\\) (define code (next!))
             (characters (cons (if (eqv? code #\u)
                                   (skip 4 (integer->char (string->number (substring text at (+ at 4)) 16)))
                                   (hash-ref escapes code code))
                               found))]
      [else (characters (cons character found))]))
  (define (number start whole?)
    (case (string-ref text at)
      [(#\, #\] #\}) ((if whole? string->number decimal) (substring text start at))]
      [else (number start (and (char<=? #\0 (next!) #\9) whole?))]))
  (define (value)
    (case (next!)
      [(#\[ #\{) (items)]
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
         (write-string (if (for/or ([character (in-string datum)]) (escaped? character))
                           (list->string (append-map escape (string->list datum)))
                           datum)
                       out)
         (write-bytes #"\"" out)]
        [(number? datum) (write-string (number->string datum) out)]
        [else (write-bytes (cond [(void? datum) #"null"] [datum #"true"] [else #"false"]) out)]))

(define (escaped? character) (or (char<? character #\space) (eqv? character #\") (eqv? character #\\)))
(define (escape character)
  (if (escaped? character)
      (string->list (string-append "\\u00" (hexadecimal (bytes (char->integer character)))))
      (list character)))
(define (hexadecimal data)
  (apply string-append (for/list ([byte data]) (substring (number->string (+ 256 byte) 16) 1))))

(define (name-key name) (string-downcase (regexp-replace* #px"[[:space:]_:/-]" name "")))

;; The name of a structure whose fields can be seen, and how many the program gave it.
(define (structure-name value)
  (define-values (type skipped?) (struct-info value))
  (let count ([type (and (not skipped?) type)] [found #f] [fields 0])
    (cond [type (define-values (name given automatic get set immutable parent hidden?) (struct-type-info type))
                (count parent (or found name) (+ fields given))]
          [else (values found fields)])))

(define most-depth 98)
(define most-parts 3000000)
(define most-characters 8000000)
(define most-bits 13000)

;; `slow` is called once a value proves large, and `show` gives the language's own text for one.
(define (encode whole slow show)
  (define parts 0)
  (let/ec give-up
    (define (spend! count)
      (when (< parts 5000 (+ parts count 1)) (slow))
      (set! parts (+ parts count))
      (when (> parts most-parts) (give-up '(opaque "#<a value too large to show>"))))
    (let walk ([value whole] [depth 0])
      (define (each items) (for/list ([item (in-list items)]) (walk item (add1 depth))))
      (spend! (if (string? value) (add1 (quotient (* (string-length value) most-parts) most-characters)) 1))
      (cond [(or (fixnum? value) (boolean? value) (string? value) (void? value)) value]
            [(> depth most-depth) (give-up '(opaque "#<a value that is nested too deeply, or holds itself>"))]
            [(list? value) `(list ,(each value))]
            [(symbol? value) `(symbol ,value)]
            [(char? value) `(char ,(string value))]
            [(bytes? value) `(bytes ,(hexadecimal value))]
            [(flonum? value) `(inexact ,(case value [(+inf.0) "inf"] [(-inf.0) "-inf"] [(+nan.0) "nan"] [else (number->string value)]))]
            [(exact-integer? value)
             (spend! (quotient (integer-length value) 16))
             (if (> (integer-length value) most-bits) `(huge ,(number->string value 16)) value)]
            [(and (rational? value) (exact? value))
             (if (> (max (integer-length (numerator value)) (integer-length (denominator value))) most-bits)
                 (walk (exact->inexact value) depth)
                 `(ratio ,(numerator value) ,(denominator value)))]
            [else
             (define-values (name fields) (structure-name value))
             (if (and name (not (procedure? value)) (not (regexp-match? #rx"^object:" (symbol->string name))))
                 `(record ,name ,(each (take (cdr (vector->list (struct->vector value))) fields)))
                 `(opaque ,(show value)))]))))
