#lang racket/base
;; A file's forms as plain data, for review. The reader that the file names is never loaded.

(require racket/port racket/string "reading.rkt")
(provide read-forms)

;; So that `(f . rest)` is a list like any other.
(define dots-are-names (make-readtable #f #\. #\a #f))

;; The file's text, the language that it names, and for each form and part of a form, outermost
;; first: its name if it is a symbol, its first and last byte, and how many parts it has (or -1).
(define (read-forms file)
  (define lines (text-lines file))
  (define data (if lines (string->bytes/utf-8 (string-join lines "\n")) (call-with-input-file file port->bytes)))
  (define in (open-input-bytes data))
  (parameterize ([read-accept-reader #f] [read-accept-lang #f] [read-accept-compiled #f]
                 [current-readtable dots-are-names])
    (define language
      (cond [(regexp-try-match #px#"^(?>\\s|;[^\n]*\n|#![ /][^\n]*\n|#\\|.*?\\|#)*#(?:reader|(?:lang |!)(\\S+))" in)
             => (λ (found) (if (cadr found) (bytes->string/utf-8 (cadr found) #\?) (begin0 (format "~s" (read in)) (read in))))]
            [else ""]))
    (define start (file-position in))
    (define parts '())
    (for ([form (in-port (λ (in) (read-syntax file in)) in)])
      (let note ([form form])
        (define inner (syntax->list form))
        (define first (sub1 (syntax-position form)))
        (define name (if (identifier? form) (symbol->string (syntax-e form)) ""))
        (set! parts (list* (if inner (length inner) -1) (+ first (syntax-span form)) first name parts))
        (for-each note (or inner '()))))
    (list (and lines (bytes->string/utf-8 data)) language start (reverse parts))))
