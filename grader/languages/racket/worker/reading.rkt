#lang racket/base
;; A file, however DrRacket saved it, as its language and its top-level forms.

(require racket/port)
(provide (struct-out source) read-source text-lines levels level-of head-of line-of for-testing?)

;; `language` is a module path, or #f where the file names none.
(struct source (language forms))

(define levels
  '(lang/htdp-beginner lang/htdp-beginner-abbr lang/htdp-intermediate
    lang/htdp-intermediate-lambda lang/htdp-advanced))

(define (level-of language)
  (define found (regexp-match #px"htdp-([a-z-]+)" (format "~s" language)))
  (define level (and found (string->symbol (string-append "lang/htdp-" (cadr found)))))
  (and (memq level levels) level))

(define (head-of form)
  (syntax-case form () [(head . _) (syntax-e #'head)] [_ #f]))

(define (line-of form file)
  (and (equal? (syntax-source form) file) (syntax-line form)))

;; Whether a form is a submodule that grading has no use for.
(define (for-testing? form)
  (syntax-case form ()
    [(head name . _) (and (memq (syntax-e #'head) '(module module+ module*))
                          (memq (syntax-e #'name) '(test configure-runtime)))]
    [_ #f]))

(define (binary? file)
  (call-with-input-file file
    (λ (in) (regexp-match? #px#"^(#reader\\(lib\"read.ss\"\"wxme\"\\))?WXME\\d{4}" in))))

(define (open file)
  (define raw (open-input-bytes (call-with-input-file file port->bytes)))
  (define in (if (binary? file) ((dynamic-require 'wxme 'wxme-port->port) raw) raw))
  (port-count-lines! in)
  in)

;; The lines of a file in DrRacket's binary format, or #f for one that is text already.
(define (text-lines file)
  (define (character part) (if (char? part) part #\uFFFC))
  (with-handlers ([exn:fail? (λ (_) #f)])
    (and (binary? file)
         (let ([parts (port->list read-char-or-special (open file))])
           (regexp-split #rx"\n" (list->string (map character parts)))))))

(define (read-source file)
  (define (read-forms decimals-inexact?)
    (parameterize ([read-accept-reader #t] [read-accept-lang #t]
                   [current-reader-guard without-display]
                   [read-decimal-as-inexact decimals-inexact?])
      (port->list (λ (in) (read-syntax file in)) (open file))))
  (syntax-case (read-forms #t) ()
    [((head name language . body))
     (eq? (syntax-e #'head) 'module)
     (let ([body (syntax->list #'body)] [language (syntax->datum #'language)])
       (source (or (level-of language) language)
               (if (and (pair? body) (eq? (head-of (car body)) '#%module-begin))
                   (cdr (syntax->list (car body)))
                   body)))]
    [_ (source #f (read-forms #f))]))

;; The functions of a `#lang racket/gui` file that open no window can still be graded.
(define (without-display reader)
  (if (regexp-match? #px"racket/gui" (format "~s" reader)) '(submod racket reader) reader))
