# Every full-size model of both papers, for size and speed. Only yolov12-n is trained.
format_version: 1
models:
  - crnn
  - grcnn
  - r2am
  - rare
  - rosetta
  - star-net
  - trba
  - vitstr-tiny
  - vitstr-small
  - vitstr-base
  - holistic-cnn
  - multi-task-lr
  - cr-net
  - fast-ocr
  - resnet-attn-lstm
  - mobilenet-transformer
  - resnet-transformer
  - yolov12-n
  - yolov12-s
  - yolov12-m
  - yolov4
