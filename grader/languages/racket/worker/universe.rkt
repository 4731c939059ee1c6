#lang racket/base
;; 2htdp/universe with no display: a world program ends at once, in its first state.

(require (for-syntax racket/base))
(provide big-bang universe animate run-simulation run-movie launch-many-worlds LOCALHOST
         key-event? key=? mouse-event? mouse=? pad-event? pad=? sexp? iworld1 iworld2 iworld3
         iworld? iworld=? iworld-name make-package package? make-bundle bundle? make-mail mail?
         stop-with)

(define-syntax-rule (big-bang state clause ...) state)
(define-syntax-rule (universe state clause ...) state)
(define-syntax-rule (animate draw) 0)
(define-syntax-rule (run-simulation draw) 0)
(define-syntax-rule (run-movie seconds images) #t)
(define-syntax-rule (launch-many-worlds world ...) (void))

(define LOCALHOST "127.0.0.1")
(define-struct package (world message) #:transparent)
(define-struct bundle (state mails dropped) #:transparent)
(define-struct mail (to content) #:transparent)
(struct stop-with (world) #:transparent #:omit-define-syntaxes)
(struct iworld (name))
(define-values (iworld1 iworld2 iworld3)
  (values (iworld "iworld1") (iworld "iworld2") (iworld "iworld3")))
(define iworld=? eq?)

(define named-keys
  (pregexp (string-append
            "^(.|start|cancel|clear|r?shift|r?control|menu|pause|capital|prior|next|end|home|left"
            "|up|right|down|escape|select|print|execute|snapshot|insert|help|numpad(\\d|-enter)"
            "|multiply|add|separator|subtract|decimal|divide|f\\d\\d?|numlock|scroll"
            "|wheel-(up|down|left|right))$")))
(define ((matches pattern) value) (and (string? value) (regexp-match? pattern value)))
(define key-event? (matches named-keys))
(define mouse-event? (matches #px"^(button-down|button-up|drag|move|enter|leave)$"))
(define pad-event? (matches #px"^(left|right|up|down|[wsad ]|r?shift)$"))

(define ((comparison name event? kind) one other)
  (for ([value (list one other)] #:unless (event? value))
    (error name "expects a ~a, given ~e" kind value))
  (string=? one other))
(define key=? (comparison 'key=? key-event? "KeyEvent"))
(define mouse=? (comparison 'mouse=? mouse-event? "MouseEvent"))
(define pad=? (comparison 'pad=? pad-event? "PadEvent"))

(define (sexp? value)
  (if (list? value)
      (andmap sexp? value)
      (for/or ([kind? (list string? bytes? symbol? number? boolean? char?)]) (kind? value))))
