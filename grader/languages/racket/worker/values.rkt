#lang racket/base
;; Racket's values to and from those of the protocol, which grader/model/values.py lists.

(require racket/list "images.rkt" "json.rkt")
(provide decode encode)

(define unbounded '((+inf.0 . "inf") (-inf.0 . "-inf") (+nan.0 . "nan")))

;; `constructor` gives the program's own function for a record's name. Strings and numbers are
;; interned as the reader interns them, so that `eq?` says what it would of the call as written.
(define (decode whole teaching? constructor)
  (define exactness (if teaching? 'decimal-as-exact 'decimal-as-inexact))
  (let build ([value whole])
    (cond
      [(decimal? value)
       (datum-intern-literal (string->number (decimal-text value) 10 'number-or-false exactness))]
      [(not (pair? value)) (datum-intern-literal value)]
      [else
       (define content (second value))
       (case (first value)
         [("list") (map build content)]
         [("record") (apply (constructor content) (map build (third value)))]
         [("symbol") (string->symbol content)]
         [("char") (string-ref content 0)]
         [("ratio") (datum-intern-literal (/ content (third value)))]
         [("huge") (string->number content 16)]
         [("bytes") (decode-bytes content)]
         [("inexact") (decode-inexact content)]
         [else (raise (exn:fail:syntax (format "Racket has no value of the kind ~a" (first value))
                                       (current-continuation-marks) '()))])])))

(define (decode-bytes digits)
  (list->bytes (for/list ([pair (regexp-match* #rx".." digits)]) (string->number pair 16))))

(define (decode-inexact text)
  (or (for/first ([pair unbounded] #:when (equal? (cdr pair) text)) (car pair))
      (string->number (string-append "#i" text))))

;; These keep a reply within what the runner accepts.
(define max-depth 98)
(define max-parts 2600000)
(define max-integer-bits 13000)
(define parts-of-large-value 5000)

;; Only the kinds that are listed here are sent. All else is opaque, and equals nothing.
;; `when-large` is called once, if the value proves to be large.
(define (encode whole teaching? when-large)
  (define parts 0)
  (let/ec give-up
    (define (count-parts! count)
      (when (<= parts parts-of-large-value (+ parts count -1)) (when-large))
      (set! parts (+ parts count))
      (when (> parts max-parts) (give-up '(opaque "#<a value too large to show>"))))
    (let walk ([value whole] [depth 0])
      (define (walk-all items) (for/list ([item (in-list items)]) (walk item (add1 depth))))
      (count-parts! (size-in-parts value))
      (cond [(or (fixnum? value) (boolean? value) (string? value) (void? value)) value]
            [(> depth max-depth) (give-up '(opaque "#<a value that is nested too deeply>"))]
            [(list? value) `(list ,(walk-all value))]
            [(and (symbol? value) (symbol-interned? value)) `(symbol ,value)]
            [(char? value) `(char ,(string value))]
            [(bytes? value) `(bytes ,(hexadecimal value))]
            [(real? value) (encode-real value teaching?)]
            [(vector? value) `(special "vector" ,(walk-all (vector->list value)))]
            [(hash? value)
             `(special "hash" ,(walk-all (list (table-constructor value) (hash-map value list #t))))]
            [(structure-fields value teaching?)
             => (λ (fields) `(record ,(structure-name value) ,(walk-all fields)))]
            [(and (image? value) (image-items value)) => (λ (items) `(special "image" ,items))]
            [else `(opaque ,(parameterize ([error-print-width 200]) (format "~e" value)))]))))

(define (table-constructor table)
  (string-append (cond [(immutable? table) ""] [(hash-weak? table) "make-weak-"] [else "make-"])
                 (cond [(hash-eq? table) "hasheq"] [(hash-eqv? table) "hasheqv"] [else "hash"])))

(define (size-in-parts value)
  (cond [(string? value) (add1 (quotient (string-length value) 4))]
        [(exact-integer? value) (add1 (quotient (integer-length value) 32))]
        [else 1]))

;; A teaching language's `check-expect` tells inexact numbers from exact ones, so they are marked.
(define (encode-real number teaching?)
  (cond [(assv number unbounded) => (λ (pair) `(inexact ,(cdr pair)))]
        [(inexact? number) (if teaching? `(inexact ,(number->string number)) number)]
        [(integer? number) (if (huge? number) `(huge ,(number->string number 16)) number)]
        ;; An iteration in exact numbers soon makes such a fraction, and is judged by a tolerance.
        [(or (huge? (numerator number)) (huge? (denominator number)))
         (encode-real (exact->inexact number) teaching?)]
        [else `(ratio ,(numerator number) ,(denominator number))]))

(define (huge? integer) (> (integer-length integer) max-integer-bits))

(define (structure-name value)
  (define-values (type skipped?) (struct-info value))
  (object-name type))

;; The fields that a structure's constructor takes, or #f unless they are the whole of it.
(define (structure-fields value teaching?)
  (define-values (type skipped?) (struct-info value))
  (and type
       (not skipped?)
       (not (procedure? value))
       (not (regexp-match? #rx"^object:" (symbol->string (object-name type))))
       (given-fields type (rest (vector->list (struct->vector value))) teaching?)))

;; The teaching languages add an automatic field for their own use. Any other that has been set
;; would be lost.
(define (given-fields type fields teaching?)
  (define-values (name given-count automatic-count get set immutable parent skipped?)
    (struct-type-info type))
  (define-values (inherited own) (split-at-right fields (+ given-count automatic-count)))
  (define-values (given automatic) (split-at own given-count))
  (define of-parent (if parent (given-fields parent inherited teaching?) '()))
  (and of-parent
       (not skipped?)
       (or teaching? (andmap not automatic))
       (append of-parent given)))
