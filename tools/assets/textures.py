"""The textures of our craft. All but the decals tile. Lengths are in pixels, and shapes are signed distances."""

import numpy as np
from PIL import Image

from . import ASSETS
from .finishes import DECAL_COLUMNS, DECAL_ROWS, DECALS

Array = np.ndarray
Colour = float | tuple[float, float, float] | Array
SIZE, DECAL_SIZE = 512, 256
X, Y = np.meshgrid(np.arange(SIZE) + 0.5, np.arange(SIZE) + 0.5)
ORANGE, OCHRE, NAVY = (0.75, 0.13, 0.04), (0.9, 0.6, 0.05), (0.02, 0.05, 0.16)


def noise(rng: np.random.Generator, falloff: float, stretch: float = 1) -> Array:
    """With `stretch`, it runs in streaks down the columns."""
    across, down = np.meshgrid(*[np.fft.fftfreq(SIZE) * SIZE] * 2)
    waves = np.hypot(across, down * stretch)
    field = np.fft.ifft2(np.fft.fft2(rng.normal(size=X.shape)) * (waves > 1) / (waves + 1) ** falloff).real
    return field / field.std()


def centred(place: Array, period: float) -> Array:
    """The offset from the nearest multiple of `period`."""
    return (place + period / 2) % period - period / 2


def oblong(x: Array, y: Array, half_width: float, half_height: float, corner: float = 0) -> Array:
    x, y = np.abs(x) - half_width + corner, np.abs(y) - half_height + corner
    return np.hypot(np.maximum(x, 0), np.maximum(y, 0)) + np.minimum(np.maximum(x, y), 0) - corner


def outline(shape: Array, width: float) -> Array:
    return np.abs(shape) - width / 2


def cover(shape: Array) -> Array:
    return np.clip(0.5 - shape, 0, 1)


def paint(image: Array, shape: Array, colour: Colour) -> None:
    image += cover(shape)[..., None] * (colour - image)


def writing(x: Array, y: Array, half_width: float, half_height: float) -> Array:
    """Lines of dashes, which pass for small print."""
    words = np.sin(x * 0.55 + np.floor(y / 5 + 0.5) * 2.4) + np.sin(x * 0.23 + np.floor(y / 5 + 0.5) * 4.1) - 0.9
    return np.maximum.reduce([oblong(x, y, half_width, half_height), outline(centred(y, 5), 1.8), 2 * words])


def save(name: str, linear: Array) -> None:
    Image.fromarray(np.uint8(np.clip(linear, 0, 1) ** (1 / 2.2) * 255 + 0.5)).save(ASSETS / name, optimize=True)


def slopes(height: Array) -> Array:
    """Along the rows, and down the columns."""
    return np.dstack([(np.roll(height, -1, axis) - np.roll(height, 1, axis)) / 2 for axis in (1, 0)])


def save_normals(name: str, slope: Array, step: int = 1) -> None:
    """A coarser `step` between values makes a smaller file."""
    normals = np.dstack([-slope[..., 0], slope[..., 1], np.ones(X.shape)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    values = np.clip(np.round(normals * 127 / step) * step + 128, 0, 255)
    Image.fromarray(np.uint8(values)).save(ASSETS / name, optimize=True)


def plates(rng: np.random.Generator) -> None:
    """Four rows of fastened plates, some with a cover, a vent or a label; and the same with a row of windows."""
    image, height = np.full((SIZE, SIZE, 3), 0.16), np.zeros(X.shape)
    rows = ("3c 2- 3l", "2- 2- 2- 2-", "2v 4- 2p", "4- 1- 3-")  # each plate's width in eighths, and its mark
    for row, layout in enumerate(rows):
        left = 0
        for width, mark in ((64 * int(plate[0]), plate[1]) for plate in layout.split()):
            x, y = X - left - width / 2, Y - 128 * row - 64
            left += width
            plate = oblong(x, y, width / 2 - 0.9, 63.1, 3)
            paint(image, plate, rng.uniform(0.76, 1) * (1 + rng.uniform(-0.015, 0.015) * np.array([1, 0, -1])))
            height += np.clip(-plate / 1.5, 0, 1) * 0.7 + np.tanh(np.maximum(-plate, 0) / 40) * rng.uniform(0.2, 1)
            screws = np.maximum(np.hypot(centred(X - 8, 16), centred(Y - 8, 16)) - 1.3, np.abs(plate + 7) - 4)
            cuts = {
                "c": outline(oblong(x + 25, y, 36, 28, 8), 1.2),
                "v": np.maximum(oblong(x, y - 14, 26, 16), outline(centred(y, 7), 2.5)),
                "p": np.minimum(outline(np.hypot(x, y) - 20, 1.3), oblong(x, y, 8, 1.5)),
            }.get(mark, np.ones(X.shape))
            paint(image, screws, 0.35)
            paint(image, cuts, 0.16)
            height += 0.4 * cover(screws) - 0.7 * cover(cuts)
            if mark in "cl":
                paint(image, writing(x - 48, y + 20, 22, 7), 0.25)
                paint(image, oblong(x - 37, y + 34, 11, 2.5), ORANGE if mark == "c" else NAVY)
    image *= (0.96 + 0.016 * noise(rng, 1.9) + 0.01 * noise(rng, 1.5, 8))[..., None]
    save("plates.png", image)
    save_normals("plates-normal.png", slopes(height))
    window = oblong(centred(X - 64, 128), Y - 192, 33, 24, 14)
    for margin, shade in ((9, 0.25), (7.5, 0.55), (2.5, 0.08), (0, (0.01, 0.016, 0.03))):
        paint(image, window - margin, shade)
    save("cabin.png", image)
    save("cabin-glow.png", cover(window) * np.array([1, 0.5, 1, 0.1])[np.int_(X // 128)])


def facets(rng: np.random.Generator, columns: int, rows: int, shear: int) -> Array:
    """The slopes of flat facets round the points of a jittered grid."""
    x, y = (X + shear * Y) / SIZE * columns, Y / SIZE * rows
    jitter, tilts = rng.uniform(size=(rows, columns, 2)), rng.normal(size=(rows, columns, 2))
    nearest, slope = np.full(X.shape, np.inf), np.zeros((SIZE, SIZE, 2))
    for down, across in np.ndindex(3, 3):
        column, row = np.int_(np.floor(x)) + across - 1, np.int_(y) + down - 1
        cell = row % rows, column % columns
        away = np.hypot(column + jitter[cell][..., 0] - x, row + jitter[cell][..., 1] - y)
        slope, nearest = np.where((away < nearest)[..., None], tilts[cell], slope), np.minimum(away, nearest)
    return slope


def foil(rng: np.random.Generator) -> None:
    """Crumpled sheets, taped flat along their seams."""
    layers = ((9, 4, 0, 0.08), (8, 18, 1, 0.07), (20, 9, -1, 0.06), (34, 44, 0, 0.05))
    slope = sum(tilt * facets(rng, columns, rows, shear) for columns, rows, shear, tilt in layers)
    seam = np.minimum(np.abs(centred(X, 256)), np.abs(centred(Y, 512)))
    save_normals("foil-normal.png", slope * np.where(seam < 5, 0.3, 1)[..., None] + slopes(0.6 * cover(seam - 5)), 3)


def quilt(rng: np.random.Generator) -> None:
    """Blankets that swell between their hems and buttons."""
    hem = np.minimum(np.abs(centred(X, 256)), np.abs(centred(Y, 128)))
    button = np.hypot(centred(X - 32, 64), centred(Y - 32, 64))
    height = 3.5 * np.tanh(hem / 6) - 0.7 * cover(outline(hem - 8, 1.5)) + 2.2 * np.tanh(button / 8)
    height += np.tanh(hem / 12) * 1.1 * noise(rng, 2.3, 2.5)
    save_normals("quilt-normal.png", slopes(height), 4)


def cells(rng: np.random.Generator) -> None:
    """A string of 6 by 6 solar cells with cropped corners, on an amber backing."""
    margin, pitch = 4, 84
    x, y = centred(X - margin - pitch / 2, pitch), centred(Y - margin - pitch / 2, pitch)
    string = oblong(X - 256, Y - 256, 256 - margin, 256 - margin)
    cell = np.maximum.reduce([oblong(x, y, 41, 41), (np.abs(x) + np.abs(y) - 75) * 0.7, string])
    tints = rng.uniform(0.85, 1.15, (8, 8, 1)) * (0.02, 0.042, 0.15) + rng.uniform(0, 0.008, (8, 8, 1)) * (1, 0, 1)
    image = np.full((SIZE, SIZE, 3), (0.42, 0.33, 0.2))
    paint(image, -string, (0.36, 0.36, 0.38))
    paint(image, cell, tints[np.int_((Y - margin) // pitch), np.int_((X - margin) // pitch)])
    paint(image, np.maximum(cell, outline(centred(x - 14, 28), 0.7)), (0.16, 0.2, 0.32))
    save("cells.png", image)


def radiator(rng: np.random.Generator) -> None:
    """A white sheet over eight pipes, bolted at its edges."""
    pipe, edge = centred(X - 32, 64), oblong(X - 256, Y - 256, 255, 255, 2)
    image = np.ones((SIZE, SIZE, 3)) * rng.uniform(0.92, 0.98, 9)[np.int_((X + 32) // 64) % 8][..., None]
    paint(image, np.maximum(outline(pipe, 12), edge + 16), 0.42)
    paint(image, np.maximum(outline(pipe, 6), edge + 19), 0.95)
    paint(image, -edge - 11, 0.72)
    paint(image, np.maximum(np.hypot(centred(X - 16, 32), np.abs(Y - 256) - 249.5) - 2.2, edge), 0.2)
    paint(image, -edge, 0.15)
    save("radiator.png", image * (0.98 + 0.012 * noise(rng, 1.9, 3))[..., None])


def decal(name: str) -> Array:
    x, y = (axis[:DECAL_SIZE, :DECAL_SIZE] - DECAL_SIZE / 2 for axis in (X, Y))
    radius, angle, frame = np.hypot(x, y), np.arctan2(y, x), oblong(x, y, 112, 112, 10)
    screws, slat = np.hypot(np.abs(x) - 102, np.abs(y) - 102) - 3.5, centred(y, 21)
    if name == "flame":
        glow = np.exp(-((radius / 55) ** 2))[..., None] + np.exp(-((radius / 88) ** 2))[..., None] * (0.06, 0.3, 0.9)
        return glow
    layers: list[tuple[Array, Colour]] = {
        "hatch": [
            (frame - 30, 0.5),
            (radius - 116, 0.08),
            (radius - 112, 0.9),
            (np.maximum(outline(radius - 100, 14), (np.abs(centred(angle, np.pi / 4)) - 0.07) * radius), 0.25),
            (outline(radius - 84, 2), 0.4),
            (np.hypot(x, y + 36) - 29, 0.35),
            (np.hypot(x, y + 36) - 22, (0.01, 0.016, 0.03)),
            (oblong(x, y - 22, 38, 6, 5), ORANGE),
            (np.hypot(x, y - 22) - 11, 0.2),
            (writing(x, y - 55, 32, 8), 0.2),
        ],
        "target": [
            (frame, 0.02),
            (outline(radius - 78, 7), 1),
            (np.minimum(oblong(x, y, 102, 4), oblong(x, y, 4, 102)), 1),
        ],
        "louvres": [
            (outline(frame, 3), 0.3),
            (oblong(x, y, 94, 94), 0.04),
            (np.maximum(oblong(np.abs(x) - 47, slat, 43, 7), np.abs(y) - 92), 0.7 + slat[..., None] / 30),
            (screws, 0.25),
        ],
        "avionics": [
            (outline(frame, 3), 0.3),
            (oblong(x, y - 56, 92, 30, 5), 0.18),
            (np.maximum(np.hypot(centred(x - 22, 44), y - 56) - 16, np.abs(x) - 88), 0.7),
            (np.maximum(np.hypot(centred(x - 22, 44), y - 56) - 10, np.abs(x) - 88), 0.03),
            (np.maximum(oblong(x + 42, y + 38, 48, 48), outline(centred(x, 10), 4)), 0.3),
            (oblong(x - 56, y + 74, 34, 10), OCHRE),
            (writing((x - 56) / 1.6, (y + 30) / 1.6, 21, 14), 0.15),
            (screws, 0.25),
        ],
        # An annular eclipse, and the Moon's path.
        "emblem": [
            (radius - 114, NAVY),
            (outline(radius - 104, 4), 1),
            (np.maximum(outline(0.4 * x + 0.92 * y, 9), radius - 98), ORANGE),
            (radius - 66, OCHRE),
            (np.hypot(x - 6, y + 3) - 54, 0.005),
        ],
        "hazard": [
            (frame - 30, OCHRE),
            (outline(centred(x + y, 64) * 0.7, 22), 0.03),
            (frame + 14, 0.8),
            (writing(x / 4, y / 4, 19, 14) * 4, 0.1),
        ],
        # The inside of a cold nozzle.
        "heat": [(frame - 30, (0.2, 0.16, 0.13) * (radius[..., None] / 128) ** 2), (radius - 36, 0.004)],
    }[name]
    image = np.full((DECAL_SIZE, DECAL_SIZE, 3), 0.92)
    for shape, colour in layers:
        paint(image, shape, colour)
    return image


def write() -> None:
    for texture in (plates, foil, quilt, cells, radiator):
        texture(np.random.default_rng(7))
    rows = np.reshape(DECALS, (DECAL_ROWS, DECAL_COLUMNS))
    save("decals.png", np.vstack([np.hstack([decal(name) for name in row]) for row in rows]))
