# The Jetson Orin Nano, with JetPack 6 or later. TensorRT uses its GPU, the others its CPU.
format_version: 1
hardware: {compatible: "p3767-000[345]"}
threads: 6
runtimes:
  tensorrt: [fp32, fp16, int8, fp16+int8]
  onnxruntime: [fp32, fp16, int8]
  tflite: [fp32, fp16, int8]
