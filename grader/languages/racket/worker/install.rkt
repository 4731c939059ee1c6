#lang racket/base
;; Compiles the worker in the current folder, and lists the folders of Racket that it will read.

(require compiler/cm setup/dirs version/utils)

(unless (and (eq? (system-type 'vm) 'chez-scheme) (version<=? "8.3" (version)))
  (error (banner)))

(parameterize ([current-namespace (make-base-empty-namespace)] [trust-existing-zos #t]
               [current-compiled-file-roots (cons 'same (current-compiled-file-roots))])
  (for ([file (directory-list)] #:unless (equal? (path->string file) "install.rkt"))
    (managed-compile-zo file)))

(with-output-to-file "folders.txt"
  (λ ()
    (for ([folder (append (list (find-config-dir) (find-share-dir) (find-lib-dir))
                          (get-collects-search-dirs) (get-pkgs-search-dirs)
                          (current-compiled-file-roots))]
          #:when (and (path? folder) (complete-path? folder)))
      (displayln (simplify-path folder)))))
