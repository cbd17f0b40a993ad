# The shipped readers on seeded synthetic plates. It needs no download.
format_version: 1
models: [crnn-mini, rare-mini, holistic-cnn-mini]
datasets:
  - synthetic: {regions: [eu, us], seed: 2027, test: 500, val: 200}
# These take minutes to export.
leave_out: [tflite, openvino, int8, fp16+int8]
timing: {warmup_s: 0.2, measure_s: 0.5, processes: 3}
