"""Synthetic scenes and videos with known plates."""

import cv2

from lprbench.data.synth.generator import Generator
from lprbench.data.synth.spec import SynthSpec


def drive(seed, frames=24, size=(640, 480)):
    """The frames of one car that comes or goes, each with its plate."""
    spec = SynthSpec(
        kind="sequences",
        regions=("eu",),
        framings={"tight": 1},
        two_rows=0,
        seed=seed,
        frames=frames,
        scene_width=size[0],
        scene_height=size[1],
    )
    generator = Generator(spec, "test")
    return [(image, plates[0]) for image, plates in map(generator.render, range(frames))]


def write_video(path, frames, fps=25):
    """Motion JPEG in an .avi, and MPEG-4 in anything else."""
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter()
    codec = cv2.VideoWriter.fourcc(*("MJPG" if path.suffix == ".avi" else "mp4v"))
    for frame in frames:
        assert writer.isOpened() or writer.open(str(path), codec, fps, frame.shape[1::-1])
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def cut_in_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2])
    return path
