# What each module of the course adds to Beginning Student. The course's own list is not at hand,
# so this one is ours: no lists, and no `if`.
module1: |
  + - * / abs add1 sub1 ceiling floor round max min sqr sqrt expt exp log sin cos tan asin acos
  atan quotient remainder modulo gcd lcm sgn numerator denominator exact->inexact inexact->exact pi e
module2: |
  $module1 check-expect check-within check-error
  string-append string-length substring string-upcase string-downcase string-ith
  number->string string->number
module3: |
  $module2 cond and or not = < > <= >= equal? zero? positive? negative? even? odd?
  string=? string<? string>? string<=? string>=? symbol=? boolean=? symbol->string string->symbol
  number? integer? rational? real? exact? inexact? boolean? false? string? symbol?
module4: $module3 define-struct make-posn posn-x posn-y posn? struct?
