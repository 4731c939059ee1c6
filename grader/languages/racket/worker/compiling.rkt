#lang racket/base
;; From an expanded module body to one thunk for each top-level form.
;;
;; Running the forms one by one lets a bad one cost only itself. The program's variables live in
;; boxes, so a reload only has to empty them and run the thunks again.

(require racket/list racket/unsafe/undefined syntax/kerncase
         "libraries.rkt" "reading.rkt" "translating.rkt")
(provide (struct-out form) (struct-out compiled) compile-body undefine-all! value-of)

;; `kind` is 'function (which runs no code), 'definition, 'expression or 'main.
(struct form (kind line run))
;; `names` maps a name to thunks for its values.
(struct compiled (forms boxes names))

(define (undefine-all! program)
  (for ([variable (compiled-boxes program)]) (set-box! variable unsafe-undefined))
  (forget-own-files!))

;; What the program defines under a name, in a box, or else #f. A macro's own variables may be
;; spelt as the program's are, so the last function of that name comes first.
(define (value-of program name)
  (define getters (hash-ref (compiled-names program) name '()))
  (define found (remq* (list unsafe-undefined) (map (λ (get) (get)) getters)))
  (and (pair? found) (box (or (findf procedure? found) (first found)))))

(define (compile-body body file)
  (define boxes (make-hash))
  (define names (make-hash))
  (define (variable id)
    (hash-ref! boxes (cons (module-of id) (second (identifier-binding id)))
               (λ () (box unsafe-undefined))))
  (define (name! symbol get)
    (hash-update! names (symbol->string symbol) (λ (gets) (cons get gets)) '()))
  (define (compile-forms body main?)
    (append*
     (for/list ([each body])
       (define line (or (first-line each file) 1))
       (define (made kind run) (list (form (if main? 'main kind) line run)))
       ;; Compiling runs the libraries that a form uses, and one that fails costs only that form.
       (define (thunk-for expression ids)
         (with-handlers ([exn:fail? (λ (error) (λ () (raise error)))])
           (compile-expression expression ids line file variable)))
       (kernel-syntax-case each #f
         [(define-values (id ...) value)
          (let* ([ids (syntax->list #'(id ...))]
                 [holders (map variable ids)]
                 [run (thunk-for #'value ids)])
            (for ([id ids] [holder holders] #:unless main?)
              (name! (syntax-e id) (λ () (unbox holder))))
            (made (if (memq (head-of #'value) '(lambda #%plain-lambda)) 'function 'definition)
                  (λ () (call-with-values run (λ results (for-each set-box! holders results))))))]
         [(#%require . _)
          (let ([paths (filter own-path? (flatten (syntax->datum each)))])
            (for* ([path paths] [name (own-exports path)])
              (name! name (λ () (own-export path name))))
            (if (null? paths) '() (made 'definition (λ () (for-each run-own-file paths)))))]
         [(head name language (_ . inside))
          (memq (syntax-e #'head) '(module module*))
          (if (for-testing? each)
              '()
              (compile-forms (syntax->list #'inside) (or main? (eq? (syntax-e #'name) 'main))))]
         [(define-syntaxes . _) '()]
         [(begin-for-syntax . _) '()]
         [(#%provide . _) '()]
         [(#%declare . _) '()]
         [_ (made 'expression (thunk-for each '()))]))))
  (define-values (mains others)
    (partition (λ (each) (eq? (form-kind each) 'main)) (compile-forms body #f)))
  (compiled (append others mains) (hash-values boxes) names))

(define (first-line part file)
  (cond [(syntax? part) (or (line-of part file) (first-line (syntax-e part) file))]
        [(pair? part) (or (first-line (car part) file) (first-line (cdr part) file))]
        [else #f]))
