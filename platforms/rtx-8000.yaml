# Paper F's server.
format_version: 1
hardware: {gpu: "Quadro RTX 8000"}
device: cuda
runtimes:
  torch: [fp32, fp16]
  torch-cuda-graph: [fp32, fp16]
  onnxruntime: [fp32, fp16]
  tensorrt: [fp32, fp16, int8, fp16+int8]
