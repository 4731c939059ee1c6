#lang racket/base
;; A file's forms as plain data, for review. The reader that the file names is never loaded.

(require racket/file racket/string "reading.rkt")
(provide read-forms)

;; So that `(f . rest)` is a list like any other.
(define dots-are-names (make-readtable #f #\. #\a #f))

;; The file's text, the language that it names, and for each form and part of a form, outermost
;; first: its name if it is a symbol, its first and last byte, and how many parts it has (or -1).
(define (read-forms file)
  (define lines (binary-file-lines file))
  (define text (and lines (string-join lines "\n")))
  (define in (open-input-bytes (if text (string->bytes/utf-8 text) (file->bytes file))))
  (parameterize ([read-accept-reader #f]
                 [read-accept-lang #f]
                 [read-accept-compiled #f]
                 [current-readtable dots-are-names])
    (define language (read-language-line in))
    (define start (file-position in))
    (list text language start (read-parts file in))))

(define language-line
  #px#"^(?>\\s|;[^\n]*\n|#![ /][^\n]*\n|#\\|.*?\\|#)*#(?:reader|(?:lang |!)(\\S+))")

(define (read-language-line in)
  (define found (regexp-try-match language-line in))
  (cond [(not found) ""]
        [(cadr found) (bytes->string/utf-8 (cadr found) #\?)]
        [else
         (define reader (read in))
         (read in) ; DrRacket's settings.
         (format "~s" reader)]))

(define (read-parts file in)
  (define (add-form form earlier)
    (define inner (syntax->list form))
    (define start (sub1 (syntax-position form)))
    (define end (+ start (syntax-span form)))
    (define name (if (identifier? form) (symbol->string (syntax-e form)) ""))
    (foldl add-form (list* (if inner (length inner) -1) end start name earlier) (or inner '())))
  (reverse (foldl add-form '() (read-all-syntax file in))))
