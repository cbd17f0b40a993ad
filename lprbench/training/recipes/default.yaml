# For any reader: AdamW with a warm-up and a cosine decay.
format_version: 1
steps: 10000
batch_size: 64
optimiser: {name: adamw, learning_rate: 0.001, weight_decay: 0.05, clip_norm: 5}
schedule: {kind: cosine, warmup: 0.05}
label_smoothing: 0.05
validate_every: 500
patience: 10
augmentation:
  shuffle_characters: 0.3
  reframe: 0.8
  margin: [-0.04, 0.25]
  rotation: 6
  shear: 10
  perspective: 0.06
  hue: 0.1
  saturation: 0.5
  brightness: 0.35
  contrast: 0.35
  grayscale: 0.1
  shadow: 0.25
  blur: 0.25
