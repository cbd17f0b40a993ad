"""What runs on the board.

A stock Jetson Nano has TensorRT only for Python 3.6, so this package keeps to Python 3.6,
numpy 1.13 and OpenCV 4.1. It imports nothing else of lprbench, and its own imports are relative,
so the folder can be copied alone.
"""

import os

# onnxruntime's official builds upload telemetry unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
