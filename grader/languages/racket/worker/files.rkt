#lang racket/base
;; The files that an example gives to a program, and those that it reads afterwards.

(require racket/file "libraries.rkt")
(provide write-files! file-text)

;; Each of `files` is a name and a text.
(define (write-files! files)
  (for ([file (in-list files)])
    (define path (build-path (own-folder) (car file)))
    (make-parent-directory* path)
    (display-to-file (cadr file) path #:exists 'truncate)))

(define (file-text name)
  (regexp-replace* #rx"\r\n?" (file->string (build-path (own-folder) name)) "\n"))
