#lang racket/base
;; The names under which a program offers something that is not simply a variable of that name:
;; what it provides renamed or under a contract, and what `define` or `struct` makes a macro of.
;;
;; Each gets one more definition at the module's end, of a thunk that gives the value.

(require racket/list racket/string syntax/strip-context
         (only-in "host.rkt" #%undefined-unless-valid) "reading.rkt")
(provide export-definitions exported-name)

(define prefix "#%export:")

;; The name that `id` offers, if `export-definitions` made it, or else #f.
(define (exported-name id)
  (define spelling (symbol->string (syntax-e id)))
  (and (string-prefix? spelling prefix) (substring spelling (string-length prefix))))

;; Each is a function from the program's scope to a form. What is provided comes last, and so wins.
(define (export-definitions forms)
  (for/list ([export (append (append-map defined-as-macros forms) (append-map provided forms))])
    (λ (scope)
      (define id (string->uninterned-symbol (format "~a~a" prefix (car export))))
      #`(define-values (#,(datum->syntax scope id))
          (#%plain-lambda () (#%undefined-unless-valid #,(replace-context scope (cdr export))))))))

;; An export is a pair of a name and an expression.
(define (itself id) (cons (syntax-e id) id))

(define (defined-as-macros form)
  (syntax-case form ()
    [(_ header . _)
     (let ([id (name-in #'header)])
       (if (and id (makes-macro? form #'header)) (list (itself id)) '()))]
    [_ '()]))

(define (makes-macro? form header)
  (case (head-of form)
    [(struct define/contract) #t]
    [(define define/match) (ormap keyword? (flatten (syntax->datum (parameters-of form header))))]
    [else #f]))

(define (parameters-of form header)
  (syntax-case form ()
    [(_ id (_ parameters . _)) (identifier? #'id) #'parameters]
    [_ header]))

(define (name-in header)
  (syntax-case header ()
    [(inner . _) (name-in #'inner)]
    [_ (and (identifier? header) header)]))

(define (provided form)
  (case (head-of form)
    [(provide) (append-map exports-of (operands form))]
    [(provide/contract) (append-map contracted (operands form))]
    [else '()]))

(define (operands form) (rest (or (syntax->list form) (list form))))

(define (exports-of specification)
  (define parts (operands specification))
  (case (head-of specification)
    [(rename-out) (append-map renamed parts)]
    [(contract-out) (append-map contracted parts)]
    [(combine-out protect-out) (append-map exports-of parts)]
    [(prefix-out) (if (pair? parts) (prefixed (first parts) (rest parts)) '())]
    [else '()]))

(define (renamed clause)
  (syntax-case clause ()
    [(inside outside) (list (cons (syntax-e #'outside) #'inside))]
    [_ '()]))

(define (prefixed start specifications)
  (for*/list ([each specifications]
              [export (if (identifier? each) (list (itself each)) (exports-of each))])
    (cons (format "~a~a" (syntax-e start) (car export)) (cdr export))))

(define (contracted clause)
  (define (export inside outside terms)
    (cons (syntax-e outside) #`(contract #,terms #,inside 'program 'example '#,outside #f)))
  (syntax-case clause ()
    [(id terms) (list (export #'id #'id #'terms))]
    [(_ inside outside terms)
     (eq? (head-of clause) 'rename)
     (list (export #'inside #'outside #'terms))]
    [_ '()]))
