# Paper K's settings for v4 and v7. Add --backbone for the ImageNet weights that it starts from.
format_version: 1
epochs: 50
batch_size: 64
optimiser: {name: adam, learning_rate: 0.0001}
label_smoothing: 0.1
# The paper names its augmentations but gives no ranges, so these are ours.
augmentation:
  reframe: 0.5
  margin: [-0.04, 0.1]
  rotation: 5
  shear: 5
  brightness: 0.2
  contrast: 0.2
  blur: 0.3
