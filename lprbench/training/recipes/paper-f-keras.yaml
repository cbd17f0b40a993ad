# Paper F's settings for Holistic-CNN and Multi-Task-LR. It validates after each epoch and ends
# by stopping early; the number of epochs is only a bound.
format_version: 1
epochs: 1000
batch_size: 64
optimiser: {name: adam, learning_rate: 0.001}
schedule: {kind: plateau, patience: 5, factor: 0.1}
patience: 11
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
