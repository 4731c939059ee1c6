#lang racket/base
;; The warm server, which forks a worker on request. grader/sandbox/server.py gives the protocol.

(require ffi/unsafe "main.rkt" "reading.rkt")

(define-syntax-rule (define-c [name argument ...] ...)
  (begin (define name
           (get-ffi-obj (regexp-replace #rx"^c-" (symbol->string 'name) "") #f
                        (_cprocedure (list argument ...) _int)))
         ...))
(define-c
  [_exit _int]
  [c-open _path _int]
  [c-read _int _bytes _size]
  [c-write _int _bytes _size]
  [chdir _path]
  [close _int]
  [dup2 _int _int]
  [epoll_create _int]
  [epoll_wait _int _bytes _int _int]
  [fcntl _int _int]
  [fork]
  [getpagesize]
  [pipe2 _bytes _int]
  [setrlimit _int _bytes]
  [waitpid _int _bytes _int])

;; Linux's values.
(define O_RDONLY 0)
(define O_WRONLY 1)
(define O_NONBLOCK 2048)
(define WNOHANG 1)
(define F_GETFL 3)
(define F_GETPIPE_SZ 1032)
(define RLIMIT_AS 9)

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
  (for ([number pipes])
    (define writes? (= (bitwise-and (fcntl number F_GETFL) O_WRONLY) O_WRONLY))
    (dup2 (integer-at ends (if writes? 1 0)) number))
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
  (work (λ (memory-bytes) (limit-address-space (+ runtime-bytes (* 2 memory-bytes))))))

;; The runner holds a worker to its limit. This only stops a leap past it between two samples.
(define (limit-address-space limit-bytes)
  (define word (integer->integer-bytes limit-bytes (ctype-sizeof _long) #f))
  (setrlimit RLIMIT_AS (bytes-append word word)))

(define (serve runtime-bytes)
  (when (positive? (c-read 0 (make-bytes 64) 64))
    (replace-inherited) ; Here, since a worker can open its server's pipes through /proc.
    (define status (wait-for (fork-worker runtime-bytes)))
    (say (format "ended ~a ~a\n" status (if (children-left?) 1 0)))
    (serve runtime-bytes)))

(define (fork-worker runtime-bytes)
  (define child (fork))
  (when (negative? child) (error "cannot fork a worker"))
  (when (zero? child)
    (_exit (with-handlers ([exn? (λ (error) (eprintf "~a\n" (exn-message error)) 1)])
             (become-worker runtime-bytes)
             0)))
  child)

(define (wait-for child)
  (define status (make-bytes 4))
  (if (= (waitpid -1 status 0) child) (integer-at status 0) (wait-for child)))

;; Reaps those that have ended.
(define (children-left?)
  (define ended (waitpid -1 (make-bytes 4) WNOHANG))
  (if (positive? ended) (children-left?) (zero? ended)))

(module+ main
  (prepare (cons 'racket levels))
  (serve (* (getpagesize) (call-with-input-file "/proc/self/statm" read))))
