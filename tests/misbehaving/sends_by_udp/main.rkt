#lang racket/base

(require racket/udp)

(define (act outside port pid)
  (udp-send-to (udp-open-socket "127.0.0.1" port) "127.0.0.1" port #"hello")
  "done")
