#lang racket/base
;; An image of 2htdp/image as plain data, which grader/model/kinds/image.py describes.
;;
;; The library takes over a second to load, so nothing here names it until a program has.

(require file/sha1 net/base64)
(provide image? image-items)

(define max-pixels 9000000)
(define max-preview-side 600)
(define max-preview-runs 20000)
(define max-run-pixels 65535)

(define (call module name . arguments) (apply (dynamic-require module name) arguments))

(define (image? value)
  (and (module-declared? '2htdp/image #f) (call '2htdp/image 'image? value)))

;; #f for one that is too large to draw.
(define (image-items image)
  (define (measure name) (call '2htdp/image name image))
  (define (pinhole name) (format "~a" (measure name)))
  (define-values (width height) (values (measure 'image-width) (measure 'image-height)))
  (and (<= (* (add1 width) (add1 height)) max-pixels)
       (let ([pixels (pixels-of image (add1 width) (add1 height))])
         (list* width
                height
                (if (measure 'pinhole-x) (format "~a, ~a" (pinhole 'pinhole-x) (pinhole 'pinhole-y)) "")
                (shape-digest image)
                (digest pixels)
                (preview pixels (add1 width) (add1 height))))))

(define (digest data) (bytes->hex-string (sha256-bytes data)))

;; Drawn as `equal?` draws it: a pixel larger each way, since an outline reaches that far.
(define (pixels-of image width height)
  (define (send object . message) (apply call 'racket/class 'dynamic-send object message))
  (define bitmap (call 'racket/draw 'make-bitmap width height #t))
  (define context (send bitmap 'make-dc))
  (define pixels (make-bytes (* 4 width height)))
  (send context 'erase)
  (call 'mrlib/image-core 'render-image image context 0 0)
  (send context 'get-argb-pixels 0 0 width height pixels #f #t)
  pixels)

;; Empty where the shape holds what cannot be written out, such as a bitmap.
(define (shape-digest image)
  (define (core name . arguments) (apply call 'mrlib/image-core name arguments))
  (define (normal-shape)
    (define shape (core 'image-shape image))
    (if (core 'image-normalized? image) shape (core 'normalize-shape shape)))
  (define written
    (and (call 'racket/class 'is-a? image (dynamic-require 'mrlib/image-core 'image%))
         (parameterize ([print-struct #t] [print-graph #f]) (format "~s" (normal-shape)))))
  (if (and written (not (regexp-match? #rx"#<|[(]object:|[(]wrapper-object" written)))
      (digest (string->bytes/utf-8 written))
      ""))

;; How many pixels each way one of the preview's stands for, and its runs of one colour.
(define (preview pixels width height)
  (let try ([step (ceiling (/ (max width height) max-preview-side))])
    (define runs (runs-of pixels width height step))
    (if (> (bytes-length runs) (* 6 max-preview-runs))
        (try (* 2 step))
        (list step (bytes->string/latin-1 (base64-encode runs #""))))))

(define (runs-of pixels width height step)
  (define out (open-output-bytes))
  (define (write-run colour count)
    (write-bytes (integer->integer-bytes count 2 #f #t) out)
    (write-bytes (integer->integer-bytes colour 4 #f #t) out))
  (for*/fold ([colour 0] [count 0] #:result (write-run colour count))
             ([y (in-range 0 height step)] [x (in-range 0 width step)])
    (define start (* 4 (+ x (* y width))))
    (define next (integer-bytes->integer pixels #f #t start (+ start 4)))
    (cond [(and (= next colour) (< count max-run-pixels)) (values colour (add1 count))]
          [else (write-run colour count) (values next 1)]))
  (get-output-bytes out))
