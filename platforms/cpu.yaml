# The CPU of any machine, here or with --host. The result names the processor.
format_version: 1
runtimes:
  torch: [fp32]
  onnxruntime: [fp32, fp16, int8]
  tflite: [fp32, fp16, int8]
  openvino: [fp32, fp16, bf16, int8]
