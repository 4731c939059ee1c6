#lang racket/base
;; The warm server, which forks a worker on request. grader/sandbox/server.py gives the protocol.

(require ffi/unsafe "main.rkt" "reading.rkt")

(define-syntax-rule (define-c [name argument ...] ...)
  (begin (define name
           (get-ffi-obj (regexp-replace #rx"^c-" (symbol->string 'name) "") #f
                        (_cprocedure (list argument ...) _int)))
         ...))
(define-c [fork] [waitpid _int _bytes _int] [c-open _path _int] [close _int] [dup2 _int _int]
  [c-read _int _bytes _size] [c-write _int _bytes _size] [chdir _path] [_exit _int]
  [pipe2 _bytes _int] [fcntl _int _int] [epoll_create _int] [epoll_wait _int _bytes _int _int]
  [setrlimit _int _bytes] [getpagesize])
(define-values (O_RDONLY O_WRONLY O_NONBLOCK WNOHANG F_GETFL F_GETPIPE_SZ RLIMIT_AS)
  (values 0 1 2048 1 3 1032 9))

(define (say text) (c-write 1 (string->bytes/utf-8 text) (string-length text)))
(define (move from to) (dup2 from to) (close from))
(define (integer-at data index)
  (integer-bytes->integer data #t (system-big-endian?) (* 4 index) (* 4 (add1 index))))

;; Racket wakes itself through a pipe, and waits with epoll. Were they shared, one worker could
;; leave data there for the next.
(define (replace-inherited)
  (define (inherited fits?) (for/list ([number (in-range 3 32)] #:when (fits? number)) number))
  (define pipes (inherited (λ (number) (positive? (fcntl number F_GETPIPE_SZ)))))
  (define polls (inherited (λ (number) (>= (epoll_wait number (make-bytes 16) 1 0) 0))))
  (define ends (make-bytes 8))
  (pipe2 ends O_NONBLOCK)
  (for ([number pipes]) (dup2 (integer-at ends (bitwise-and (fcntl number F_GETFL) O_WRONLY)) number))
  (for ([index 2]) (close (integer-at ends index)))
  (for ([number polls]) (move (epoll_create 1) number)))

;; The sandbox refuses the socket anyway, but Racket 8.7 then reports an invalid memory reference.
(define (explain-offline who . _)
  (when (eq? who 'tcp-connect)
    (raise (exn:fail:network "tcp-connect: there is no network" (current-continuation-marks)))))

(define (become-worker runtime-bytes)
  (define pipes (map c-open '("stdin" "stdout" "stderr") (list O_RDONLY O_WRONLY O_WRONLY)))
  (say "started\n")
  (for-each move pipes '(0 1 2))
  (chdir "work")
  (current-directory "work")
  (current-security-guard (make-security-guard (current-security-guard) void explain-offline))
  ;; The runner holds a worker to its limit. This only stops a leap past it between two samples.
  (work (λ (memory-bytes)
          (define most (+ runtime-bytes (* 2 memory-bytes)))
          (define word (integer->integer-bytes most (ctype-sizeof _long) #f))
          (setrlimit RLIMIT_AS (bytes-append word word)))))

(define (serve runtime-bytes)
  (define status (make-bytes 4))
  (when (positive? (c-read 0 (make-bytes 64) 64))
    (replace-inherited) ; Here, since a worker can open its server's pipes through /proc.
    (define child (fork))
    (when (negative? child) (error "cannot fork a worker"))
    (when (zero? child)
      (_exit (with-handlers ([exn? (λ (error) (eprintf "~a\n" (exn-message error)) 1)])
               (become-worker runtime-bytes)
               0)))
    (let wait () (unless (= (waitpid -1 status 0) child) (wait)))
    (define left
      (let reap ()
        (define ended (waitpid -1 (make-bytes 4) WNOHANG))
        (if (positive? ended) (reap) (add1 ended))))
    (say (format "ended ~a ~a\n" (integer-at status 0) left))
    (serve runtime-bytes)))

(module+ main
  (prepare (cons 'racket levels))
  (serve (* (getpagesize) (call-with-input-file "/proc/self/statm" read))))
