# The first NVIDIA GPU of any machine, here or with --host. Each entry names it.
format_version: 1
hardware: {gpu: "."}
device: cuda
runtimes:
  torch: [fp32, fp16]
  torch-cuda-graph: [fp32, fp16]
  onnxruntime: [fp32, fp16]
  tensorrt: [fp32, fp16, int8, fp16+int8]
