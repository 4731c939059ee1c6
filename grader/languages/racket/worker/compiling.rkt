#lang racket/base
;; From an expanded module body to one thunk for each top-level form.
;;
;; Running the forms one by one lets a bad one cost only itself. The program's variables live in
;; boxes, so a reload only has to empty them and run the thunks again.

(require racket/list racket/unsafe/undefined syntax/kerncase
         "bindings.rkt" "early.rkt" "exports.rkt" "libraries.rkt" "linking.rkt" "reading.rkt"
         "translating.rkt")
(provide (struct-out top-form) compiled-forms compile-body compiled-boxes
         interpreted-thunk defining own-paths-in declaration?
         undefine-all! defined-names value-of set-value!)

;; `kind` is 'function (which runs no code), 'definition or 'expression.
(struct top-form (kind in-main? line run))
;; `boxes` are by `variable-key`. `variables` and `exports` map a name to a list, the latest first,
;; of boxes that hold what is spelt so, or of thunks that give it.
(struct compiled ([forms #:mutable] boxes variables exports))

;; A form with no place in the file counts as being on `usual-line`.
(define (compile-body body file #:usual-line [usual-line 1])
  (define program (compiled '() (make-hash) (make-hash) (make-hash)))
  (define-values (main-forms other-forms) (flatten-submodules body))
  (define all-forms (append other-forms main-forms))
  (define facts (module-facts file (compiled-boxes program) (assigned-variables all-forms)))
  (define pieces
    (for/list ([form all-forms] [position (in-naturals)])
      (piece-of form (or (first-line form file) usual-line) position)))
  (define together (thunks-together all-forms pieces facts))
  (define (thunk-of part) (hash-ref together (piece-position part) (λ () (thunk-alone part facts))))
  (set-compiled-forms!
   program
   (for*/list ([(form part) (in-parallel all-forms pieces)]
               [in-main? (in-value (>= (piece-position part) (length other-forms)))]
               [made (in-value (top-form-of form part in-main? program facts thunk-of))]
               #:when made)
     made))
  program)

;; The forms of the `main` submodule, and all others that matter to a run.
(define (flatten-submodules body)
  (for/fold ([mains '()] [others '()] #:result (values (reverse mains) (reverse others)))
            ([form body] #:unless (for-testing? form))
    (syntax-case form ()
      [(head name language (_ . inside))
       (memq (syntax-e #'head) '(module module*))
       (let-values ([(inner-mains inner-others) (flatten-submodules (syntax->list #'inside))])
         (if (eq? (syntax-e #'name) 'main)
             (values (append (reverse inner-others) mains) others)
             (values mains (append (reverse inner-others) others))))]
      [_ (values mains (cons form others))])))

;; The piece of a form that is neither a definition nor an expression does nothing.
(define (piece-of form line position)
  (kernel-syntax-case form #f
    [(define-values ids value) (piece #'value (syntax->list #'ids) line position)]
    [(#%require . _) (piece #''#f '() line position)]
    [_ (piece (if (declaration? form) #''#f form) '() line position)]))

(define (declaration? form)
  (memq (head-of form) '(define-syntaxes begin-for-syntax #%provide #%declare module module*)))

(define (export? part) (and (= (length (piece-ids part)) 1) (exported-name (first (piece-ids part)))))

;; Compiling runs the libraries that a form uses, and makes its structures. Where that fails, each
;; form is compiled alone, so that a failure costs only its own.
(define (thunks-together forms pieces facts)
  (with-handlers ([exn:fail? (λ (_) (hasheqv))])
    (compile-together (filter-not export? pieces)
                      facts
                      (early-variables forms (module-facts-assigned facts)))))

(define (thunk-alone part facts #:rarely-run? [rarely-run? #f])
  (with-handlers ([exn:fail? (λ (error) (λ () (raise error)))])
    (compile-alone part facts #:rarely-run? rarely-run?)))

(define (interpreted-thunk expression ids line facts)
  (thunk-alone (piece expression ids line 0) facts #:rarely-run? #t))

;; A `top-form`, or #f where there is nothing to run.
(define (top-form-of form part in-main? program facts thunk-of)
  (define (made kind run) (top-form kind in-main? (piece-line part) run))
  (define (add-variable! name entry) (add-name! (compiled-variables program) name entry))
  (kernel-syntax-case form #f
    [_ (declaration? form) #f]
    [_ (export? part) (begin (add-export! program part facts) #f)]
    [(define-values _ value)
     (let ([ids (piece-ids part)] [boxes (compiled-boxes program)])
       (unless in-main? (for ([id ids]) (add-variable! (syntax-e id) (box-of id boxes))))
       (made (if (memq (head-of #'value) '(lambda #%plain-lambda)) 'function 'definition)
             (defining ids boxes (thunk-of part))))]
    [(#%require . _)
     (let ([paths (own-paths-in form)])
       (for* ([path paths] [name (own-exports path)])
         (add-variable! name (λ () (own-export path name))))
       (and (pair? paths) (made 'definition (λ () (for-each run-own-file paths)))))]
    [_ (made 'expression (thunk-of part))]))

(define (own-paths-in require-form) (filter own-path? (flatten (syntax->datum require-form))))

;; A thunk that gives these variables the results of `run`.
(define (defining ids boxes run)
  (define holders (for/list ([id (in-list ids)]) (box-of id boxes)))
  (define (fill! . results)
    (unless (= (length holders) (length results))
      (apply raise-result-arity-error 'define-values (length holders) #f results))
    (for-each set-box! holders results))
  (λ () (call-with-values run fill!)))

(define (add-name! table name entry)
  (hash-update! table (format "~a" name) (λ (entries) (cons entry entries)) '()))

;; Where the definition behind an export has failed, the load has said so already.
(define (add-export! program part facts)
  (define make-getter (thunk-alone part facts #:rarely-run? #t))
  (define (get) (with-handlers ([exn:fail? (λ (_) unsafe-undefined)]) ((make-getter))))
  (add-name! (compiled-exports program) (exported-name (first (piece-ids part))) get))

(define (first-line part file)
  (cond [(syntax? part) (or (line-of part file) (first-line (syntax-e part) file))]
        [(pair? part) (or (first-line (car part) file) (first-line (cdr part) file))]
        [else #f]))

(define (undefine-all! program)
  (for ([holder (in-hash-values (compiled-boxes program))]) (set-box! holder unsafe-undefined))
  (forget-own-files!))

(define (defined-names program)
  (remove-duplicates
   (append (hash-keys (compiled-variables program)) (hash-keys (compiled-exports program)))))

;; What the program has under a name, or else `unsafe-undefined`. What it exports comes first. A
;; macro's own variables may be spelt as the program's are, so next is the last function of that name.
(define (value-of program name)
  (define (values-in table)
    (for*/list ([entry (in-list (hash-ref table name '()))]
                [value (in-value (if (box? entry) (unbox entry) (entry)))]
                #:unless (eq? value unsafe-undefined))
      value))
  (define exported (values-in (compiled-exports program)))
  (define defined (values-in (compiled-variables program)))
  (cond [(pair? exported) (first exported)]
        [(pair? defined) (or (findf procedure? defined) (first defined))]
        [else unsafe-undefined]))

(define (set-value! program name value)
  (define holder (findf box? (hash-ref (compiled-variables program) name '())))
  (unless holder (error 'set! "cannot modify a constant\n  constant: ~a" name))
  (set-box! holder value))
