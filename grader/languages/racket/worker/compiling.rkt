#lang racket/base
;; From an expanded module body to one thunk for each top-level form.
;;
;; Running the forms one by one lets a bad one cost only itself. The program's variables live in
;; boxes, so a reload only has to empty them and run the thunks again.

(require racket/list racket/unsafe/undefined syntax/kerncase
         "bindings.rkt" "exports.rkt" "inlining.rkt" "libraries.rkt" "reading.rkt" "translating.rkt")
(provide (struct-out top-form) compiled-forms compile-body
         undefine-all! defined-names value-of set-value! compiled-boxes thunk-for fill-boxes!)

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
  (define assigned (assigned-variables all-forms))
  (define (variable id)
    (hash-ref! (compiled-boxes program) (variable-key id) (λ () (box unsafe-undefined))))
  (define facts (module-facts file variable assigned (inlinable-definitions all-forms assigned)))
  (set-compiled-forms!
   program
   (append (filter-map (λ (form) (compile-form form #f program facts usual-line)) other-forms)
           (filter-map (λ (form) (compile-form form #t program facts usual-line)) main-forms)))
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

;; A `top-form`, or #f where there is nothing to run.
(define (compile-form form in-main? program facts usual-line)
  (define line (or (first-line form (module-facts-file facts)) usual-line))
  (kernel-syntax-case form #f
    [(define-values (id) value)
     (exported-name #'id)
     (begin (add-export! program #'id #'value line facts) #f)]
    [(define-values (id ...) value)
     (let* ([ids (syntax->list #'(id ...))]
            [boxes (map (module-facts-variable facts) ids)]
            [run (thunk-for #'value ids line facts)])
       (unless in-main?
         (for ([id ids] [holder boxes]) (add-name! (compiled-variables program) (syntax-e id) holder)))
       (top-form (if (memq (head-of #'value) '(lambda #%plain-lambda)) 'function 'definition)
                 in-main?
                 line
                 (λ () (call-with-values run (λ results (fill-boxes! boxes results))))))]
    [(#%require . _)
     (let ([paths (filter own-path? (flatten (syntax->datum form)))])
       (for* ([path paths] [name (own-exports path)])
         (add-name! (compiled-variables program) name (λ () (own-export path name))))
       (and (pair? paths) (top-form 'definition in-main? line (λ () (for-each run-own-file paths)))))]
    [(define-syntaxes . _) #f]
    [(begin-for-syntax . _) #f]
    [(#%provide . _) #f]
    [(#%declare . _) #f]
    [_ (top-form 'expression in-main? line (thunk-for form '() line facts))]))

;; Compiling runs the libraries that a form uses, and one that fails costs only that form.
(define (thunk-for expression ids line facts #:rarely-run? [rarely-run? #f])
  (with-handlers ([exn:fail? (λ (error) (λ () (raise error)))])
    (compile-expression expression ids line facts #:rarely-run? rarely-run?)))

(define (fill-boxes! boxes results)
  (unless (= (length boxes) (length results))
    (apply raise-result-arity-error 'define-values (length boxes) #f results))
  (for-each set-box! boxes results))

(define (add-name! table name entry)
  (hash-update! table (format "~a" name) (λ (entries) (cons entry entries)) '()))

;; Where the definition behind an export has failed, the load has said so already.
(define (add-export! program id expression line facts)
  (define make-getter (thunk-for expression '() line facts #:rarely-run? #t))
  (define (get) (with-handlers ([exn:fail? (λ (_) unsafe-undefined)]) ((make-getter))))
  (add-name! (compiled-exports program) (exported-name id) get))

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
