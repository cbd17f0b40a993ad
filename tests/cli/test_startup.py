import os
import subprocess
import sys


def test_the_command_line_starts_without_heavy_libraries():
    code = "import sys, lprbench.cli.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in loaded
    assert not {"numpy", "torch", "pydantic", "cv2", "matplotlib", "rich"} & set(loaded)


def test_openvino_loads_without_its_telemetry(tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    code = "import sys, lprbench.export.openvino_format; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env=environment).split()
    assert b"openvino" in loaded and b"openvino_telemetry" not in loaded
    assert not list(tmp_path.iterdir())


def test_onnxruntime_loads_with_its_telemetry_off(tmp_path):
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    code = (
        "import os, lprbench.device.runtimes.onnx_cpu; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"1\n"
    assert not list(tmp_path.iterdir())
