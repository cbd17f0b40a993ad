"""Small datasets on disk. Every label here is invented."""

import io
import zlib

import numpy as np
from PIL import Image

from lprbench.data.datasets import load_dataset

IMAGE = object()
"""Stands for a 200x100 picture whose pixels differ from file to file."""


def picture(seed=0, size=(200, 100), kind="PNG"):
    pixels = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    file = io.BytesIO()
    Image.fromarray(pixels).resize(size).save(file, kind)
    return file.getvalue()


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is IMAGE:
            content = picture(zlib.crc32(name.encode()))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def load(tmp_path, files, **options):
    return load_dataset(write(tmp_path / "plates", files), **options)


def texts(dataset):
    return {sample.name: [plate.text for plate in sample.plates] for sample in dataset.samples}


def boxes(dataset):
    return {sample.name: [plate.box for plate in sample.plates] for sample in dataset.samples}


def splits(dataset):
    return {sample.name: sample.split for sample in dataset.samples}


def reasons(dataset):
    return {skipped.name: skipped.reason for skipped in dataset.skipped}
