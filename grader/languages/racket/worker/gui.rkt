#lang racket/base
;; racket/gui/base with no display: drawing works, and whatever needs a window says so when reached.

(require (for-syntax racket/base) racket/draw racket/snip "libraries.rkt")
(provide (all-from-out racket/draw racket/snip))

(define-syntax-rule (define-unavailable name ...)
  (begin (provide name ...)
         (define-syntax (name use) (syntax/loc use (raise-no-window 'name))) ...))

(define-unavailable
  button% canvas% check-box% checkable-menu-item% choice% combo-field% control-event% cursor% dialog%
  editor-canvas% frame% gauge% group-box-panel% horizontal-pane% horizontal-panel% key-event% keymap%
  list-box% menu% menu-bar% menu-item% message% mouse-event% pane% panel% pasteboard% popup-menu%
  radio-box% separator-menu-item% slider% tab-panel% text% text-field% timer% vertical-pane%
  vertical-panel% bell current-eventspace get-choices-from-user get-color-from-user get-directory
  get-display-size get-file get-text-from-user make-eventspace message-box message-box/custom
  play-sound put-file queue-callback sleep/yield yield)
