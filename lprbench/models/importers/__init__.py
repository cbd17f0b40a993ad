"""Turns other tools' model files into our checkpoints, without running code from them."""
