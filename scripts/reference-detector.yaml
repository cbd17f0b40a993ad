# The shipped detector. train-reference.sh puts its data in place.
format_version: 1
model: yolov12-n
training_size: [192, 256]
# Plates do not overlap, so a box inside another is a duplicate.
thresholds: {score_threshold: 0.5, iou_threshold: 0.2}
datasets:
  # The scale brings these loose boxes to the plate's edge.
  - {path: ../datasets/ro-scenes, box_scale: [0.9, 0.68]}
  - {path: ../datasets/synthetic-scenes, weight: 1.5}
validate_on: [../datasets/web-scenes]
validation_share: 0.01
steps: 2000
batch_size: 16
optimiser: {name: muon, learning_rate: 0.003, weight_decay: 0.05, clip_norm: 10}
schedule: {kind: cosine, warmup: 0.03}
validate_every: 2000
augmentation:
  zoom: 10
  mirror: 0.5
  reframe: 0.5
  margin: [-0.1, 0.02]
  rotation: 3
  shear: 8
  hue: 0.5
  saturation: 1
  brightness: 0.5
  contrast: 0.7
  grayscale: 0.25
  shadow: 0.25
  blur: 0.1
variant: reference
save_as: fp16
