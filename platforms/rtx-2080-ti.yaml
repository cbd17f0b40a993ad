# Paper K's server.
format_version: 1
hardware: {gpu: "RTX 2080 Ti"}
device: cuda
runtimes:
  torch: [fp32, fp16]
  torch-cuda-graph: [fp32, fp16]
  onnxruntime: [fp32, fp16]
  tensorrt: [fp32, fp16, int8, fp16+int8]
