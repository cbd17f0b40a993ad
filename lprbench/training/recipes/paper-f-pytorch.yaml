# Paper F's settings for CRNN, GRCNN, R2AM, RARE, Rosetta, STAR-Net, TRBA and ViTSTR.
# The rate, the clipping and the validation interval are the defaults of the code that it used.
format_version: 1
steps: 300000
batch_size: 128
optimiser: {name: adadelta, learning_rate: 1, momentum: 0.99, clip_norm: 5}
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
