"""A street without vehicles. Its signs, windows and fences are the detector's hard negatives."""

from random import Random

import cv2
import numpy as np

from lprbench.data.synth import paint, textures
from lprbench.data.synth.paint import BLACK, BLUE, GREEN, RED, WHITE, YELLOW, any_colour, mix, part

_SIGNS = (
    *("NO PARKING", "EXIT", "Main Street", "OPEN 24 h", "Hotel Central", "ONE WAY", "Pizzeria"),
    *("FOR SALE", "Tel. 555 0142", "STOP", "50", "Zentrum 2 km", "BUS", "Pharmacy", "P", "TAXI"),
    *("Airport", "SALE -30%", "Bakery & Cafe", "12/08/2019 14:32:07", "Gate 4", "www.shop.example"),
)
_SIGN_COLOURS = (
    *((WHITE, BLACK), (WHITE, RED), (YELLOW, BLACK)),
    *((BLUE, WHITE), (GREEN, WHITE), (RED, WHITE), (BLACK, YELLOW)),
)


def draw_street(rng: Random, width: int, height: int) -> np.ndarray:
    image = paint.canvas(width, height, mix(WHITE, (110, 160, 225), rng.random()))
    horizon = rng.uniform(0.2, 0.55)
    above = part(image, (0, 0, 1, horizon))
    for _ in range(rng.randint(2, 7)):
        left = rng.uniform(0, 0.9)
        _building(rng, part(above, (left, rng.uniform(0, 0.6), left + rng.uniform(0.1, 0.4), 1)))
    for _ in range(rng.randint(0, 4)):
        left = rng.uniform(0, 0.9)
        _tree(rng, part(above, (left, rng.uniform(0, 0.5), left + rng.uniform(0.1, 0.35), 1)))
    _road(rng, part(image, (0, horizon, 1, 1)))
    # Without a busy strip, or a busy picture, the plate would be the only fine detail.
    busy = image if rng.random() < 0.2 else part(image, (0, horizon * 0.6, 1, horizon * 1.1))
    zoom = rng.uniform(0.4, 1)
    clutter = textures.patch(rng, textures.clutter(), int(zoom * width), int(zoom * len(busy)))
    paint.overlay(busy, clutter, rng.uniform(0.4, 0.9))
    for _ in range(rng.randint(1, 6)):
        _sign(rng, image, horizon)
    return image


def _building(rng: Random, image: np.ndarray) -> None:
    height, width = image.shape[:2]
    wall = mix((190, 175, 160), any_colour(rng, 40), rng.random() * 0.6)
    paint.fill(image, wall)
    across, down = rng.randint(9, 50), rng.randint(12, 40)
    glass = mix(wall, rng.choice((BLACK, BLACK, WHITE)), rng.uniform(0.4, 0.9))
    for y in range(down // 3, height, down):
        for x in range(across // 4, width, across):
            cv2.rectangle(image, (x, y), (x + across * 3 // 5, y + down // 2), glass, cv2.FILLED)
    paint.overlay(image, textures.patch(rng, textures.clutter(), width, height), 0.2)


def _tree(rng: Random, image: np.ndarray) -> None:
    height, width = image.shape[:2]
    leaves = paint.canvas(width, height, mix((35, 70, 25), any_colour(rng, 0, 130), 0.35))
    speckle = textures.patch(rng, textures.grain(), width // 2 + 1, height // 2 + 1)
    speckle = paint.fitted(speckle, image)
    cv2.addWeighted(leaves, 1, speckle, 1, -128, dst=leaves)
    crown = cv2.blur(paint.fitted(rng.choice(textures.silhouettes()[26:]), image), (15, 15))
    cv2.copyTo(leaves, cv2.compare(crown, speckle[..., 0], cv2.CMP_GT), image)


def _road(rng: Random, image: np.ndarray) -> None:
    height, width = image.shape[:2]
    level = rng.randint(50, 165)
    paint.fill(image, mix((70, 100, 50), (170, 160, 145), rng.random()))
    vanishing = int(width * rng.uniform(0.1, 0.9))
    spread = int(width * rng.uniform(0.05, 0.8))
    tarmac = (vanishing - spread, 0), (vanishing + spread, 0), (2 * width, height), (-width, height)
    cv2.fillConvexPoly(image, np.array(tarmac), (level, level, level + 4))
    for _ in range(rng.randint(0, 5)):
        foot, half = int(width * rng.uniform(-0.8, 1.8)), rng.randint(4, 14)
        line = np.array([(vanishing, -height // 8), (foot + half, height), (foot - half, height)])
        cv2.fillConvexPoly(image, line, rng.choice((WHITE, WHITE, YELLOW)), cv2.LINE_AA)
    if rng.random() < 0.2:
        top, stripes = rng.uniform(0.1, 0.8), rng.randint(5, 12)
        for stripe in range(stripes):
            box = stripe / stripes, top, (stripe + 0.55) / stripes, top + 0.07
            paint.fill(part(image, box), WHITE)
    paint.overlay(image, textures.patch(rng, textures.clouds(), 300, 400), rng.uniform(0.1, 0.4))
    paint.overlay(image, textures.patch(rng, textures.grain(), width, height), rng.random() * 0.2)


def _sign(rng: Random, image: np.ndarray, horizon: float) -> None:
    paper, ink = rng.choice(_SIGN_COLOURS)
    lines = rng.choices(_SIGNS, k=rng.choice((1, 1, 2, 3)))
    left, top = rng.uniform(0, 0.85), rng.uniform(0, horizon if rng.random() < 0.8 else 0.9)
    size = rng.uniform(0.03, 0.08)
    right = left + size * min(4.5, 0.6 + 0.35 * max(map(len, lines)))
    board = part(image, (left, top, right, top + size * len(lines)))
    if rng.random() < 0.75:
        pole = (left + min(1, right)) / 2
        paint.fill(part(image, (pole, top, pole + 0.006, max(top, horizon) + 0.08)), (90, 90, 92))
        paint.fill(board, paper)
        if rng.random() < 0.5:
            paint.outline(board, ink, 1, 1)
    for row, words in enumerate(lines):
        area = 0.07, (row + 0.22) / len(lines), 0.93, (row + 0.8) / len(lines)
        paint.write(part(board, area), words, ink, rng.randrange(5))
