# The Jetson Nano of 2019, with JetPack 4.6.1 or later. TensorRT uses its GPU, the others its CPU.
format_version: 1
hardware: {compatible: "jetson-nano|p3448|p3450|p3541"}
threads: 4
runtimes:
  tensorrt: [fp32, fp16]
  onnxruntime: [fp32, fp16, int8]
  tflite: [fp32, fp16, int8]
unsupported:
  tensorrt:
    int8: &no-int8 the Nano's Maxwell GPU has no INT8 arithmetic
    fp16+int8: *no-int8
