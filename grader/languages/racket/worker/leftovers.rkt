#lang racket/base
;; What a reload cannot undo: files, processes, a library's own state, and a heap that has grown.
;;
;; A worker with any of these ends at its next load. The runner then starts another in a fresh
;; folder, so that no objective meets what an earlier one left.

(provide has-leftovers? note-leftover! note-library! make-leftover-guard)

(define leftovers? #f)
(define (has-leftovers?) leftovers?)
(define (note-leftover!) (set! leftovers? #t))

;; Libraries that keep no state, or keep it in parameters, which a session does not share.
(define stateless-libraries
  #px"[/\\\\](collects.(racket|syntax|json)|htdp-lib|rackunit-lib)[/\\\\.]")

(define (note-library! path)
  (unless (regexp-match? stateless-libraries path) (note-leftover!)))

(define (make-leftover-guard)
  (define (on-file who path modes)
    (when (for/or ([mode (in-list modes)]) (memq mode '(write delete execute)))
      (note-leftover!)))
  (define (on-link who path target) (note-leftover!))
  (make-security-guard (current-security-guard) on-file void on-link))
