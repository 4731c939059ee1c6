#lang racket/base
;; What a program requires: Racket's libraries, less those that open windows, and its own files.

(require racket/list racket/unsafe/undefined "leftovers.rkt")
(provide beside-worker install-loaders! no-window? raise-no-window
         own-folder own-file? own-path? own-exports
         run-own-file own-variable-reader own-export forget-own-files!)

(define (beside-worker name)
  (simplify-path (build-path (variable-reference->module-source (#%variable-reference)) 'up name)))

(define (install-loaders!)
  (current-module-name-resolver (with-stand-ins (current-module-name-resolver)))
  (current-eval (remembering-own-files (current-eval))))

;;; Libraries

(struct no-window exn:fail ())

(define (raise-no-window who)
  (raise (no-window (format "~a: no window can open here, as there is no display" who)
                    (current-continuation-marks))))

(define universe-library #px"htdp-lib.(teachpack.)?2htdp.universe[.]rkt$")
(define gui-library #px"gui-lib.racket.gui(.base)?[.]rkt$")
(define window-system #px"gui-lib.mred.private.wx.platform[.]rkt$")

(define (with-stand-ins resolve)
  (case-lambda
    [(name namespace) (resolve name namespace)]
    [(path from syntax load?)
     (define (stand-in file) (resolve (beside-worker file) from syntax load?))
     (define name
       (and load?
            (not (eq? path 'spd/tags))
            (resolved-module-path-name (resolve path from syntax #f))))
     (cond [(eq? path 'spd/tags) (stand-in "tags.rkt")]
           [(not (path? name)) (resolve path from syntax load?)]
           [(regexp-match? universe-library name) (stand-in "universe.rkt")]
           [(regexp-match? window-system name) (raise-no-window 'require)]
           [(or (not (written-by-student? syntax)) (own-file? name)) (resolve path from syntax #t)]
           [(regexp-match? gui-library name) (stand-in "gui.rkt")]
           [else (note-library! name) (resolve path from syntax #t)])]))

;; The main file is read under its bare name, and a library under its path.
(define (written-by-student? syntax)
  (and syntax (or (string? (syntax-source syntax)) (own-file? (syntax-source syntax)))))

;;; The program's own files

(define own-folder (make-parameter #f))

(define (own-file? name)
  (and (path? name)
       (own-folder)
       (regexp-match? (string-append "^" (regexp-quote (path->string (own-folder)))) name)))

(define (own-path? path) (and (string? path) (module-path? path) (file-exists? path)))

;; To declare a module again is to run it again, which is how a reload reaches the other files.
(define declarations '())
(define declarations-to-repeat '())
;; It stands for the present load, and is another after each.
(define this-load (gensym))

(define ((remembering-own-files evaluate) form)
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
  (set! this-load (gensym))
  (set! declarations-to-repeat declarations))

(define (run-own-file path)
  (define waiting declarations-to-repeat)
  (set! declarations-to-repeat '())
  (for ([declare waiting]) (declare))
  (dynamic-require path 0))

;; A thunk that gives the present value of `id`, which `module` defines.
(define (own-variable-reader id module)
  (define path (cons 'submod module))
  (define-values (made-in-load read-value) (values #f #f))
  (λ ()
    (unless (eq? made-in-load this-load)
      (dynamic-require path 0)
      (set! read-value (eval #`(#%plain-lambda () #,id) (module->namespace path)))
      (set! made-in-load this-load))
    (read-value)))

(define (own-exports path)
  (define-values (variables macros) (module->exports path))
  (for*/list ([phase (append variables macros)] #:when (eqv? (car phase) 0) [export (cdr phase)])
    (first export)))

(define (own-export path name)
  (with-handlers ([exn:fail? (λ (_) unsafe-undefined)])
    (dynamic-require (build-path (own-folder) path) name)))
