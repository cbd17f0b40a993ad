# Paper F's settings for CR-NET and Fast-OCR: the rate falls tenfold at 30,000 and 60,000 steps.
# It does not give the momentum, decay, warm-up, clipping or validation interval.
format_version: 1
steps: 90000
batch_size: 64
optimiser: {name: sgd, learning_rate: 0.001, momentum: 0.9, weight_decay: 0.0005, clip_norm: 35}
schedule: {kind: milestones, milestones: [0.333333, 0.666667], factor: 0.1, warmup: 0.01}
validate_every: 2000
# The paper names its augmentations but gives no ranges, so these are ours.
augmentation:
  shuffle_characters: 0.5
  reframe: 0.8
  margin: [-0.04, 0.2]
  hue: 0.1
  saturation: 0.5
  brightness: 0.4
  grayscale: 0.15
  shadow: 0.3
