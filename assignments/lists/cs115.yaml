# What each module of the course adds to Beginning Student. The course's own list is not at hand,
# so this one is ours: no lists, and no `if`.
module1: |
  + - * / abs add1 sub1 ceiling floor round max min sqr sqrt integer-sqrt expt exp log pi e
  sin cos tan asin acos atan sinh cosh quotient remainder modulo gcd lcm sgn numerator denominator
  exact->inexact inexact->exact magnitude angle conjugate real-part imag-part make-rectangular
  make-polar
module2: |
  $module1 check-expect check-within check-error check-range check-member-of check-satisfied
  check-random string-append string-length substring string-upcase string-downcase string-ith
  string-ref string-copy string make-string replicate format number->string string->number
  number->string-digits int->string string->int
module3: |
  $module2 cond and or not = < > <= >= =~ equal? equal~? eq? eqv? zero? positive? negative? even?
  odd? string=? string<? string>? string<=? string>=? string-ci=? string-ci<? string-ci>?
  string-ci<=? string-ci>=? string-contains? string-contains-ci? string-alphabetic? string-numeric?
  string-lower-case? string-upper-case? string-whitespace? symbol=? symbol->string string->symbol
  boolean=? boolean->string number? integer? rational? real? complex? exact? inexact? boolean?
  false? string? symbol? char?
module4: $module3 define-struct make-posn posn-x posn-y posn? struct?
