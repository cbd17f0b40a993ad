# Paper F's experiment with every shipped Latin reader. Give it real plates with --dataset.
format_version: 1
models:
  - cr-net-mini
  - crnn-mini
  - fast-ocr-mini
  - grcnn-mini
  - holistic-cnn-mini
  - multi-task-lr-mini
  - r2am-mini
  - rare-mini
  - rosetta-mini
  - star-net-mini
  - trba-mini
  - vitstr-mini
  - resnet-attn-lstm-mini
  - mobilenet-transformer-mini
  - strided-ctc
  - strided-attn
datasets:
  - synthetic: {regions: [eu, us, br, mercosur], seed: 2027, test: 500, val: 200}
runtimes: [onnxruntime]
precisions: [fp32]
threads: 1
