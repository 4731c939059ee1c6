#lang racket/base
;; What a program requires: Racket's libraries, less those that open windows, and its own files.

(require racket/list racket/unsafe/undefined)
(provide beside-worker install-loaders! own-folder own-file? own-path? own-exports
         run-own-file own-variable own-export forget-own-files!)

(define (beside-worker name)
  (simplify-path (build-path (variable-reference->module-source (#%variable-reference)) 'up name)))

(define own-folder (make-parameter #f))
(define (own-file? name)
  (and (path? name) (own-folder)
       (regexp-match? (string-append "^" (regexp-quote (path->string (own-folder)))) name)))
(define (own-path? path) (and (string? path) (module-path? path) (file-exists? path)))

(define (install-loaders!)
  (current-module-name-resolver (with-tags (without-display (current-module-name-resolver))))
  (current-eval (remembering (current-eval))))

(define (with-tags resolve)
  (case-lambda
    [(name namespace) (resolve name namespace)]
    [(path from syntax load?)
     (resolve (if (eq? path 'spd/tags) (beside-worker "tags.rkt") path) from syntax load?)]))

(define (without-display resolve)
  (case-lambda
    [(name namespace) (resolve name namespace)]
    [(path from syntax load?)
     (define resolved (resolve path from syntax #f))
     (define name (resolved-module-path-name resolved))
     (cond [(not (and load? (path? name))) (if load? (resolve path from syntax #t) resolved)]
           [(regexp-match? #px"htdp-lib.(teachpack.)?2htdp.universe[.]rkt$" name)
            (resolve (beside-worker "universe.rkt") from syntax #t)]
           [(regexp-match? #px"gui-lib.mred.private.wx.platform[.]rkt$" name)
            (error 'require "this library opens windows, and there is no display here")]
           [else (resolve path from syntax #t)])]))

;; To declare a module again is to run it again, which is how a reload reaches the other files.
(define declarations '())
(define stale '())
(define instances (make-hash))

(define ((remembering evaluate) form)
  (define name (current-module-declare-name))
  (cond [(and name (own-file? (resolved-module-path-name name)))
         (define code (parameterize ([compile-enforce-module-constants #f]) (compile form)))
         (define (declare)
           (parameterize ([current-module-declare-name name] [compile-enforce-module-constants #f])
             (evaluate code)))
         (set! declarations (append declarations (list declare)))
         (declare)]
        [else (evaluate form)]))

(define (forget-own-files!)
  (hash-clear! instances)
  (set! stale declarations))

(define (run-own-file path)
  (define waiting stale)
  (set! stale '())
  (for ([declare waiting]) (declare))
  (dynamic-require path 0))

(define (own-variable module name)
  (namespace-variable-value name #f #f (hash-ref! instances module (λ () (namespace-of module)))))

(define (namespace-of module)
  (define path (cons 'submod module))
  (dynamic-require path 0)
  (module->namespace path))

(define (own-exports path)
  (define-values (variables macros) (module->exports path))
  (for*/list ([phase (append variables macros)] #:when (eqv? (car phase) 0) [export (cdr phase)])
    (first export)))

(define (own-export path name)
  (with-handlers ([exn:fail? (λ (_) unsafe-undefined)])
    (dynamic-require (build-path (own-folder) path) name)))
