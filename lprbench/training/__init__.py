"""The training loop, recipes, losses and augmentation."""
