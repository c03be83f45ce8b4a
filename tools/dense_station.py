#!/usr/bin/env python3
"""Writes a turning wheel station of about a given number of triangles, and its scene, for docs/performance.md.

    tools/dense_station.py 100000 /tmp/station
    antumbra bench /tmp/station/scene.toml --frames 20 --step 0.017 --shadows off,atlas,shadow-map

Its shape is the same at any count, so the edges that a camera sees are too.
"""

import math
import sys
from pathlib import Path
from typing import Iterator

Point = tuple[float, float, float]

SCENE = """body = [
  { name = "Sun", radius_km = 695700, position_km = ["1 au", 0, 0], star = {} },
  { name = "Station", mesh = "station.obj", pole = [0.5, 0.2, 1], rotation_period_s = 60 },
]
view = [{ name = "wheel", target = "Station", eye_km = [0.03, 0.035, 0.025], fov_deg = 40 }]
"""
# Each ring's radius, its tube's radius and its height along the axis, in metres.
RINGS = [(20.0, 2.0, 0.0), (13.0, 1.0, 4.0), (13.0, 1.0, -4.0), (6.0, 1.5, 8.0), (3.0, 2.0, 0.0)]


def ring(radius: float, tube: float, height: float, around: int, across: int) -> Iterator[Point]:
    for step in range(around):
        bearing = math.tau * step / around
        for turn in range(across):
            angle = math.tau * turn / across
            reach = radius + tube * math.cos(angle)
            yield reach * math.cos(bearing), reach * math.sin(bearing), height + tube * math.sin(angle)


def main() -> None:
    count, folder = int(sys.argv[1]), Path(sys.argv[2])
    across = max(3, round(math.sqrt(count / len(RINGS) / 8)))
    around = 4 * across
    lines = []
    for number, shape in enumerate(RINGS):
        lines += [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in ring(*shape, around, across)]
        first = 1 + number * around * across
        for step in range(around):
            for turn in range(across):
                quad = [(step, turn), (step + 1, turn), (step + 1, turn + 1), (step, turn + 1)]
                lines.append("f " + " ".join(str(first + a % around * across + b % across) for a, b in quad))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "station.obj").write_text("\n".join(lines) + "\n")
    (folder / "scene.toml").write_text(SCENE)


if __name__ == "__main__":
    main()
