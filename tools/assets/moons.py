"""Stand-ins for the moons of Mars."""

import numpy as np

from . import ASSETS

Vector = tuple[float, float, float]
ROWS, COLUMNS = 48, 96


def faces() -> list[list[int]]:
    """Quads between the rows, and a cap at each pole. Vertices count from 1."""
    grid = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS) + 1
    east = np.roll(grid, -1, 1)
    quads = np.stack([grid[:-1], east[:-1], east[1:], grid[1:]], -1).reshape(-1, 4)
    return [*quads.tolist(), grid[0, ::-1].tolist(), grid[-1].tolist()]


def lumpy(name: str, radii: Vector, seed: int, dents: list[tuple[Vector, float]]) -> None:
    """An ellipsoid with random swells and craters, in km: the moon's true size, and not its true shape."""
    rng = np.random.default_rng(seed)
    polar, around = np.meshgrid(
        (np.arange(ROWS) + 0.5) * np.pi / ROWS, np.arange(COLUMNS) * 2 * np.pi / COLUMNS, indexing="ij"
    )
    out = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), -np.cos(polar)], -1)
    scale = 1 + sum(0.025 * np.sin(out @ rng.normal(0, 2, 3) + rng.uniform(0, 6)) for _ in range(9))
    for centre, size in dents + [(rng.normal(size=3), rng.uniform(0.08, 0.24)) for _ in range(45)]:
        away = np.linalg.norm(out - centre / np.linalg.norm(centre), axis=-1) / size
        scale += size * (0.25 * np.minimum(away**2 - 1, 0) + 0.05 * np.exp(-(((away - 1) * 4) ** 2)))
    points = out * scale[..., None] * radii
    normals = np.cross(np.roll(points, -1, 1) - np.roll(points, 1, 1), np.gradient(points, axis=0))
    lines = ["v %.4g %.4g %.4g" % (*point.round(4),) for point in points.reshape(-1, 3)]
    lines += ["vn %.2f %.2f %.2f" % (*n / np.linalg.norm(n),) for n in normals.reshape(-1, 3)]
    lines += ["f " + " ".join(f"{i}//{i}" for i in face) for face in faces()]
    (ASSETS / name).write_text("\n".join(lines) + "\n")


def write() -> None:
    lumpy("phobos.obj", (13.0, 11.4, 9.1), 1, [((0.65, -0.75, 0), 0.42)])
    lumpy("deimos.obj", (7.8, 6.0, 5.1), 2, [])
