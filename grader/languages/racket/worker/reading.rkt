#lang racket/base
;; A file, however DrRacket saved it, as its language and its top-level forms.

(require racket/file)
(provide (struct-out source) read-source read-all-syntax binary-file-lines damaged?
         levels level-of head-of line-of for-testing?)

;; `language` is a module path, or #f where the file names none.
(struct source (language forms))

(define levels
  '(lang/htdp-beginner lang/htdp-beginner-abbr lang/htdp-intermediate
    lang/htdp-intermediate-lambda lang/htdp-advanced))

;; The teaching language that a module path names, or else #f.
(define (level-of language)
  (cond [(memq language levels) language]
        [(eq? language 'racket) #f]
        [else
         (define found (regexp-match #px"htdp-([a-z-]+)" (format "~s" language)))
         (define level (and found (string->symbol (string-append "lang/htdp-" (cadr found)))))
         (and (memq level levels) level)]))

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

;; A file in DrRacket's binary format that was cut short, or changed by another program.
(struct damaged exn:fail ())

(define (call-with-text-port file use)
  (define raw (open-input-bytes (file->bytes file)))
  (define (broken-format? raised)
    (and (exn:fail? raised) (regexp-match? #rx"WXME|^wxme" (exn-message raised))))
  (define (raise-damaged raised)
    (raise (damaged "this DrRacket file is damaged, and may have been cut short"
                    (exn-continuation-marks raised))))
  (define (use-counting in)
    (port-count-lines! in)
    (use in))
  (if (binary? file)
      (with-handlers ([broken-format? raise-damaged])
        (use-counting ((dynamic-require 'wxme 'wxme-port->port) raw)))
      (use-counting raw)))

;; The lines of a file in DrRacket's binary format, or #f for one that is text already.
(define (binary-file-lines file)
  (define (character part) (if (char? part) part #\uFFFC))
  (define (read-lines in)
    (define characters (for/list ([part (in-port read-char-or-special in)]) (character part)))
    (regexp-split #rx"\n" (list->string characters)))
  (with-handlers ([exn:fail? (λ (_) #f)])
    (and (binary? file) (call-with-text-port file read-lines))))

(define (read-all-syntax file in)
  (for/list ([form (in-port (λ (in) (read-syntax file in)) in)]) form))

(define (read-source file)
  (define uses-gui? #f)
  ;; The functions of a `#lang racket/gui` file that open no window can still be graded.
  (define (reader-without-display reader)
    (cond [(regexp-match? #px"racket/gui" (format "~s" reader))
           (set! uses-gui? #t)
           '(submod racket reader)]
          [else reader]))
  (define (read-forms #:decimals-inexact? decimals-inexact?)
    (parameterize ([read-accept-reader #t]
                   [read-accept-lang #t]
                   [current-reader-guard reader-without-display]
                   [read-decimal-as-inexact decimals-inexact?])
      (call-with-text-port file (λ (in) (read-all-syntax file in)))))
  (syntax-case (read-forms #:decimals-inexact? #t) ()
    [((head name language . body))
     (eq? (syntax-e #'head) 'module)
     (let ([language (syntax->datum #'language)]
           [forms (without-module-begin (syntax->list #'body))])
       (source (or (level-of language) language)
               (if uses-gui? (cons (require-gui file) forms) forms)))]
    [_ (source #f (read-forms #:decimals-inexact? #f))]))

(define (without-module-begin body)
  (if (and (pair? body) (eq? (head-of (car body)) '#%module-begin))
      (cdr (syntax->list (car body)))
      body))

(define (require-gui file)
  (datum->syntax #f '(require racket/gui/base) (list file 1 0 1 0)))
