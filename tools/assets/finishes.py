"""The materials of our craft, and their textures, which tile."""

import numpy as np
from PIL import Image

from . import ASSETS

SIZE = 256
Array = np.ndarray
X, Y = np.meshgrid(np.arange(SIZE), np.arange(SIZE))

LIBRARY = """\
newmtl plates
map_Kd plates.png
norm plates-normal.png
Pr 0.55

newmtl cabin
map_Kd cabin.png
norm plates-normal.png
Pr 0.5
Ke 0.06 0.04 0.018
map_Ke cabin-glow.png

newmtl metal
map_Kd plates.png
Pm 0.6
Pr 0.5

newmtl glass
Pr 0.2

newmtl foil
norm foil-normal.png
Pm 0.75
Pr 0.4

newmtl cells
map_Kd cells.png
Pr 0.42
"""


def noise(rng: np.random.Generator, falloff: float) -> Array:
    waves = np.hypot(*np.meshgrid(*[np.fft.fftfreq(SIZE) * SIZE] * 2))
    field = np.fft.ifft2(np.fft.fft2(rng.normal(size=X.shape)) * (waves > 1) / (waves + 1) ** falloff).real
    return field / field.std()


def save(name: str, linear: Array) -> None:
    Image.fromarray(np.uint8(np.clip(linear, 0, 1) ** (1 / 2.2) * 255 + 0.5)).save(ASSETS / name, optimize=True)


def save_normals(name: str, east: Array, south: Array) -> None:
    """From slopes along the rows and down the columns."""
    normals = np.dstack([-east, south, np.ones_like(east)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    Image.fromarray(np.uint8(normals * 127.5 + 128)).save(ASSETS / name, optimize=True)


def plates(rng: np.random.Generator) -> None:
    """Riveted plates of several sizes, some with hatches or vents; and the same with a row of windows."""
    shade, height = np.ones(X.shape), np.zeros(X.shape)
    for top in range(0, SIZE, 64):
        edges = [0, *sorted(rng.choice(np.arange(32, SIZE, 32), 3, replace=False)), SIZE]
        for left, right in zip(edges, edges[1:]):
            inside = np.minimum(np.minimum(X - left, right - X), np.minimum(Y - top, top + 64 - Y))
            shade[inside > 0] = rng.choice([1, 0.97, 0.92, 0.84, 0.66], p=[0.3, 0.3, 0.2, 0.13, 0.07])
            rivets = (inside == 4) & (X % 8 == 4) & (Y % 8 == 4)
            mark = rng.choice([0, 1, 2], p=[0.68, 0.2, 0.12])
            cuts = (inside == 0) | ((inside == 13) & (mark == 1)) | ((inside > 11) & (Y % 5 < 2) & (mark == 2))
            shade[cuts], height[cuts] = 0.22, -1
            shade[rivets], height[rivets] = 0.5, 0.6
    shade *= 0.95 + 0.035 * noise(rng, 1.6)
    save("plates.png", shade)
    save_normals("plates-normal.png", *(0.4 * (np.roll(height, -1, axis) - np.roll(height, 1, axis)) for axis in (1, 0)))
    window = np.maximum(np.abs(X % 64 - 32) - 12, np.abs(Y - 160) - 9)
    save("cabin.png", np.where(window < 0, 0.015, np.where(window < 3, 0.3, shade)))
    save("cabin-glow.png", (window < 0) * np.array([1, 0.5, 1, 0.1])[X // 64])


def foil(rng: np.random.Generator) -> None:
    """Crumpled: flat facets, each with its own tilt."""
    slopes = np.zeros((SIZE, SIZE, 2))
    for count, tilt in ((70, 0.16), (500, 0.1)):
        apart = [np.abs((axis[..., None] - rng.uniform(0, SIZE, count) + SIZE / 2) % SIZE - SIZE / 2) for axis in (X, Y)]
        slopes += rng.normal(0, tilt, (count, 2))[np.argmin(apart[0] ** 2 + 0.3 * apart[1] ** 2, axis=2)]
    save_normals("foil-normal.png", slopes[..., 0], slopes[..., 1])


def cells(rng: np.random.Generator) -> None:
    x, y = np.abs(X % 32 - 15.5), np.abs(Y % 32 - 15.5)
    shade = rng.uniform(0.1, 0.15, (8, 8))[Y // 32, X // 32] * np.where(X % 8 == 4, 1.5, 1)
    gaps = (np.maximum(x, y) > 15) | (x + y > 27)
    save("cells.png", np.where(gaps[..., None], (0.8, 0.65, 0.36), shade[..., None] * (0.7, 0.8, 1.3)))


def write() -> None:
    (ASSETS / "craft.mtl").write_text(LIBRARY)
    for texture in (plates, foil, cells):
        texture(np.random.default_rng(7))
