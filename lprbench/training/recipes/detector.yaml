# For any plate detector. Rotation is slight, because it loosens upright boxes.
format_version: 1
steps: 20000
batch_size: 16
optimiser: {name: adamw, learning_rate: 0.001, weight_decay: 0.05, clip_norm: 10}
schedule: {kind: cosine, warmup: 0.05}
validate_every: 1000
patience: 10
synthetic_validation: 200
augmentation:
  zoom: 3
  reframe: 0.5
  margin: [-0.1, 0.2]
  rotation: 2
  hue: 0.05
  saturation: 0.6
  brightness: 0.4
  contrast: 0.3
  grayscale: 0.1
  shadow: 0.2
  blur: 0.2
