#lang racket/base
;; rackunit/text-ui for a suite, whose tests must be run one by one as the runner asks for them.

(require "suite-running.rkt")
(provide run-tests)
