"""What runs on the board.

A stock Jetson Nano has TensorRT only for Python 3.6, so this package keeps to Python 3.6,
numpy 1.13 and OpenCV 4.1. It imports nothing else of lprbench, and its own imports are relative,
so the folder can be copied alone.
"""
