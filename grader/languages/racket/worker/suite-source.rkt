#lang racket/base
;; A suite as it is written: its statements, the names that it uses, and what it requires.

(require racket/file racket/list racket/string "libraries.rkt" "reading.rkt")
(provide (struct-out suite) (struct-out site) read-suite site-of parts-of symbols-in
         defines? function-lines with-rooted-paths split-requires)

;; `forms` are the module's own, and `inner-forms` those of the submodule that has its tests.
;; `text` is #f for a file in DrRacket's binary format.
(struct suite (file language forms inner-forms text))

;; A statement: a form of the module, or a part of a `test-suite`. Its `offset` is that of its first
;; character. A lone check has a `title`, the `subject` that it calls, and all the `names` in it.
(struct site (offset line last-line title subject names))

(define title-characters 100)

;; `exact?` says how to read decimals where the suite names no language.
(define (read-suite file exact?)
  (define written (read-source file))
  (define text (and (not (binary-file-lines file)) (file->string file)))
  (define all-forms
    (if (or exact? (source-language written) (not text))
        (source-forms written)
        (read-inexact file text)))
  (define (inside name) (append-map (λ (form) (submodule-forms form name)) all-forms))
  (suite file
         (source-language written)
         (filter-not (λ (form) (memq (submodule-name form) '(test main))) all-forms)
         (if (null? (inside 'test)) (inside 'main) (inside 'test))
         text))

(define (read-inexact file text)
  (define in (open-input-string text))
  (port-count-lines! in)
  (read-all-syntax file in))

(define (parts-of form) (or (syntax->list form) '()))

(define (submodule-name form)
  (syntax-case form ()
    [(_ name . _) (memq (head-of form) '(module module* module+)) (syntax-e #'name)]
    [_ #f]))

(define (submodule-forms form name)
  (syntax-case form ()
    [_ (not (eq? (submodule-name form) name)) '()]
    [(_ _ . body) (eq? (head-of form) 'module+) (parts-of #'body)]
    [(_ _ #f . body) (parts-of #'body)]
    [(_ _ language . body)
     (cons (datum->syntax #f (list 'require #'language) form) (parts-of #'body))]
    [_ '()]))

(define (atoms-in part)
  (define content (if (syntax? part) (syntax-e part) part))
  (cond [(pair? content) (append (atoms-in (car content)) (atoms-in (cdr content)))]
        [(syntax? part) (list part)]
        [else '()]))

(define (symbols-in forms)
  (remove-duplicates (filter symbol? (map syntax-e (atoms-in forms))) eq?))

(define (site-of form written)
  (define lines (filter-map syntax-line (cons form (atoms-in form))))
  (define check? (regexp-match? #rx"^check" (format "~a" (head-of form))))
  (site (or (syntax-position form) 0)
        (or (syntax-line form) 0)
        (apply max 0 lines)
        (and check? (title-of form written))
        (and check? (subject-of form))
        (if check? (symbols-in form) '())))

(define (title-of form written)
  (define text (suite-text written))
  (define start (sub1 (or (syntax-position form) 1)))
  (define end (+ start (or (syntax-span form) 0)))
  (and text
       (<= end (string-length text))
       (let ([title (string-normalize-spaces (substring text start end))])
         (and (<= (string-length title) title-characters) title))))

(define (subject-of form)
  (define called (filter symbol? (map head-of (rest (parts-of form)))))
  (and (pair? called) (not (memq (first called) '(lambda λ quote))) (symbol->string (first called))))

;; Whether a teaching language's `define` or `define-struct` among these forms makes this name.
(define (defines? forms name)
  (for/or ([form forms])
    (syntax-case form ()
      [(_ header . _)
       (eq? (head-of form) 'define)
       (eq? name (or (head-of #'header) (syntax-e #'header)))]
      [(_ id (field ...))
       (eq? (head-of form) 'define-struct)
       (let ([structure (syntax-e #'id)])
         (member (symbol->string name)
                 (list* (format "~a" structure) (format "make-~a" structure) (format "~a?" structure)
                        (for/list ([field (syntax->datum #'(field ...))])
                          (format "~a-~a" structure field)))))]
      [_ #f])))

;; A table of the line on which each function among these forms is defined, by its name.
(define (function-lines forms)
  (define (function-name form)
    (syntax-case form ()
      [(_ (name . _) . _) (syntax-e #'name)]
      [(_ name value) (and (memq (head-of #'value) '(lambda λ)) (syntax-e #'name))]
      [_ #f]))
  (for/hasheq ([form forms]
               #:when (and (memq (head-of form) '(define define/contract define/match))
                           (function-name form)))
    (values (function-name form) (syntax-line form))))

;;; Requires

;; A `require` of the file `from`, with each path made to start at the working folder. `program` may
;; be in a collection, which is named for its first folder.
(define (with-rooted-paths form from program)
  (define (in-collection? name)
    (and (regexp-match? #rx"/" program)
         (equal? (first (string-split program "/")) (first (string-split (format "~a/." name) "/")))
         (file-exists? (collection-file name))))
  (define (walk part)
    (define content (syntax-e part))
    (define (like datum) (datum->syntax #f datum part))
    (cond [(string? content) (like (rooted content from))]
          [(and (symbol? content) (in-collection? content)) (like (collection-file content))]
          [(memq (head-of part) '(lib planet quote submod)) part]
          [(and (eq? (head-of part) 'file) (= (length (parts-of part)) 2))
           (let ([path (second (parts-of part))])
             (if (module-path? (syntax-e path)) (walk path) part))]
          [(eq? (head-of part) 'prefix-in)
           (like (for/list ([each (parts-of part)] [index (in-naturals)])
                   (if (= index 2) (walk each) each)))]
          [(memq (head-of part) '(only-in except-in rename-in))
           (like (for/list ([each (parts-of part)] [index (in-naturals)])
                   (if (= index 1) (walk each) each)))]
          [(syntax->list part) => (λ (parts) (like (map walk parts)))]
          [else part]))
  (if (eq? (head-of form) 'require) (walk form) form))

(define (collection-file name)
  (format (if (regexp-match? #rx"/" (symbol->string name)) "~a.rkt" "~a/main.rkt") name))

(define (rooted path from)
  (define (step name folders)
    (cond [(equal? name ".") folders]
          [(and (equal? name "..") (pair? folders)) (rest folders)]
          [else (cons name folders)]))
  (define start (rest (reverse (string-split from "/"))))
  (string-join (reverse (foldl step start (string-split path "/"))) "/"))

;; The forms without what they require of the program, and a function for each such part. It gives
;; the program's name for one of the suite's, or #f.
(define (split-requires forms from program)
  (define importers '())
  (define (without-program form)
    (define-values (of-program others)
      (partition (λ (part) (importer (syntax->datum part) program)) (rest (parts-of form))))
    (for ([part of-program])
      (set! importers (cons (importer (syntax->datum part) program) importers)))
    (define kept (filter-not (λ (part) (equal? (syntax->datum part) '(submod ".."))) others))
    (if (null? kept)
        '()
        (list (datum->syntax #f (cons (first (parts-of form)) (map with-own-text-ui kept)) form))))
  (define kept
    (append* (for/list ([form forms])
               (if (eq? (head-of form) 'require)
                   (without-program (with-rooted-paths form from program))
                   (list form)))))
  (values kept importers))

(define (with-own-text-ui part)
  (cond [(eq? (syntax-e part) 'rackunit/text-ui)
         (datum->syntax #f `(file ,(path->string (beside-worker "suite-text-ui.rkt"))))]
        [(syntax->list part) => (λ (parts) (datum->syntax #f (map with-own-text-ui parts) part))]
        [else part]))

(define (importer specification program)
  (define (around inner rename)
    (define import (importer inner program))
    (and import (λ (name) (cond [(rename name) => import] [else #f]))))
  (define (original name clauses)
    (for/first ([clause clauses] #:when (and (list? clause) (eq? (last clause) name)))
      (first clause)))
  (define parts (and (list? specification) (>= (length specification) 2) (cddr specification)))
  (case (and parts (first specification))
    [(only-in)
     (around (second specification) (λ (name) (if (memq name parts) name (original name parts))))]
    [(rename-in) (around (second specification) (λ (name) (or (original name parts) name)))]
    [(except-in) (around (second specification) (λ (name) (and (not (memq name parts)) name)))]
    [(prefix-in)
     (and (pair? parts)
          (around (first parts) (λ (name) (without-prefix name (second specification)))))]
    [else (and (equal? specification program) values)]))

(define (without-prefix name prefix)
  (define-values (whole start) (values (format "~a" name) (format "~a" prefix)))
  (and (string-prefix? whole start) (string->symbol (substring whole (string-length start)))))
