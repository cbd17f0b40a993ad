# The Raspberry Pi 5, with a 64-bit system.
format_version: 1
hardware: {compatible: "raspberrypi,5-model-b"}
threads: 4
runtimes:
  torch: [fp32]
  onnxruntime: [fp32, fp16, int8]
  tflite: [fp32, fp16, int8]
