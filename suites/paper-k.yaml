# Paper K: detectors and readers, trained for each dataset that you give with --dataset.
# See docs/papers.md.
format_version: 1
expects:
  - {name: AI-HUB, layout: ai-hub}
  - {name: RodoSol-ALPR, folders: [rodosol]}
  - {name: UFPR-ALPR, folders: [ufpr]}
train:
  # v4, which is also the LSTM arm of the fixed-backbone ablation, and the Transformer arm.
  - models: [resnet-attn-lstm, resnet-transformer]
    recipe: paper-k
    variant: paper-k
    each_dataset: true
    settings: {backbone: resnet18.a1_in1k, seeds: [0, 1, 2]}
  # v7, which is also the 7/7 of the decoder sweep.
  - models: [mobilenet-transformer]
    recipe: paper-k
    variant: paper-k
    each_dataset: true
    settings: &v7 {backbone: mobilenetv3_large_100.ra_in1k, seeds: [0, 1, 2]}
  - models: [mobilenet-transformer]
    recipe: paper-k
    variant: paper-k
    each_dataset: true
    only: [AI-HUB]
    settings: *v7
    vary:
      - {layers: 1, heads: 1}
      - {layers: 2, heads: 2}
      - {layers: 4, heads: 4}
      - {layers: 6, heads: 7}
      - {layers: 14, heads: 14}
  # The paper gives only their input size, so the recipe is ours. It trains each once.
  - models: [yolov12-n, yolov12-s, yolov12-m]
    recipe: detector
    variant: paper-k
    each_dataset: true
score_cross: false
leave_out: [torch-cuda-graph, openvino]
# The paper ran INT8 on the Jetson Nano, which has no INT8 arithmetic.
try_unsupported: true
