#lang racket/base

(require racket/tcp)

(define (act outside port pid)
  (tcp-connect "127.0.0.1" port)
  "done")
