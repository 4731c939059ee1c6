#lang racket/base
;; One run of a program, from a load to the next.
;;
;; All of the program's code runs in a thread that stands for Racket's main one. Parameters belong
;; to their thread, so what the program sets lasts from step to step, and ends with the session.
;; So do its other threads, its ports, its namespace and its environment variables.

(require "channel.rkt" "input.rkt" "leftovers.rkt" "libraries.rkt")
(provide (struct-out stopped) start-session! run-in-session stop-step! end-as-process!
         making-structures seeing-structures)

;; How a step ended that neither returned nor raised. `cause` is 'exit, 'recursion or 'input.
(struct stopped (cause status))

(define-namespace-anchor anchor)
(define worker-custodian (current-custodian))
(define worker-inspector (current-inspector))
;; Structures made under it show their fields to the worker, whatever the program declares.
(define program-inspector (make-inspector))

(define custodian (make-custodian))
(define plumber (make-plumber))
(define parameterization #f)
(define main-thread #f)

;; The thunk that waits for `main-thread`, and a semaphore and a place for what comes of it.
(define job #f)
(define job-ready #f)
(define job-done #f)
(define result #f)

(define (start-session! teaching?)
  (custodian-shutdown-all custodian)
  (set! custodian (make-custodian worker-custodian))
  (set! plumber (make-plumber))
  (set! parameterization
        (parameterize ([current-custodian custodian]
                       [current-plumber plumber]
                       [current-inspector program-inspector]
                       [current-security-guard (make-leftover-guard)]
                       [current-namespace (namespace-anchor->empty-namespace anchor)]
                       [current-environment-variables
                        (environment-variables-copy (current-environment-variables))]
                       [current-pseudo-random-generator (make-pseudo-random-generator)]
                       [current-directory (own-folder)]
                       [current-input-port (make-input)]
                       [current-output-port (make-program-output)]
                       [current-error-port (make-error-output (current-error-port))]
                       [exit-handler exit-step]
                       ;; As DrRacket sets it, for `string->number` and `read`.
                       [read-decimal-as-inexact (not teaching?)])
          (random-seed 0)
          (current-parameterization)))
  (start-main-thread!))

(define (make-input) (make-program-input (λ () (stop-step! 'input))))

;; A port that the program may close without closing the worker's.
(define (make-error-output port)
  (define (print-bytes data start end . _) (write-bytes data port start end))
  (make-output-port 'stderr always-evt print-bytes void))

(define (exit-step status) (stop-step! 'exit (if (byte? status) status 0)))

;; The new thread starts with the parameters' values of the thread that calls this.
(define (start-main-thread!)
  (define ready (make-semaphore))
  (define (serve)
    (semaphore-wait ready)
    (reopen-closed-ports!)
    (finish-job! (job))
    (serve))
  (when (custodian-shut-down? custodian)
    (set! custodian (make-custodian worker-custodian)))
  (set! job-ready ready)
  (set! main-thread
        (call-with-parameterization parameterization
                                    (λ () (current-custodian custodian) (thread serve)))))

(define (reopen-closed-ports!)
  (when (port-closed? (current-input-port)) (current-input-port (make-input)))
  (when (port-closed? (current-output-port)) (current-output-port (make-program-output))))

(define (finish-job! outcome)
  (unless result (set! result outcome))
  (semaphore-post job-done))

;; What `thunk` gives, which must not be #f, or else a `stopped`. It must catch what it raises.
(define (run-in-session stdin thunk)
  (when (thread-dead? main-thread) (start-main-thread!))
  (set-input! stdin)
  (set! job thunk)
  (set! result #f)
  (set! job-done (make-semaphore))
  (define ended (thread-dead-evt main-thread))
  (semaphore-post job-ready)
  (sync job-done ended)
  ;; When its main thread is killed, Racket exits.
  (or result (stopped 'exit 0)))

;; Ends the step from any of the program's threads. As with a real exit, none of the program's
;; handlers or `dynamic-wind`s run.
(define (stop-step! cause [status 0])
  (define old-main-thread main-thread)
  (unless result (set! result (stopped cause status)))
  (start-main-thread!)
  (parameterize ([current-custodian worker-custodian])
    (kill-thread old-main-thread)
    (kill-thread (current-thread))))

;; What Racket does when a program is over: it flushes open files, and waits for no thread.
(define (end-as-process!)
  (run-in-session "" (λ () (with-handlers ([exn:fail? void]) (plumber-flush-all plumber))))
  (custodian-shutdown-all custodian))

(define (making-structures thunk)
  (parameterize ([current-inspector program-inspector]) (thunk)))

(define (seeing-structures thunk)
  (parameterize ([current-inspector worker-inspector]) (thunk)))
