"""What several of our craft carry. Each stands on its frame's origin, along Z, with its foot sunk a little."""

import numpy as np

from . import finishes as f
from .finishes import Finish
from .solids import ORIGIN, Frame, Vector, X, Y, Z, polar, unit


def handrail(frame: Frame, length: float) -> None:
    """Along Y."""
    end = length / 2
    frame.pipe([(0, -end, -0.04), (0, 0.05 - end, 0.12), (0, end - 0.05, 0.12), (0, end, -0.04)], 0.026, f.YELLOW, 3)


def ladder(frame: Frame, start: Vector, end: Vector, width: float, rungs: int) -> None:
    """Its rungs lie along X."""
    half = X * width / 2
    for side in (-half, half):
        frame.strut(start + side, end + side, width * 0.055, f.STEEL)
    for middle in np.linspace(start, end, 2 * rungs + 1)[1::2]:
        frame.strut(middle - half, middle + half, width * 0.04, f.STEEL, 3)


def porthole(frame: Frame, radius: float, sides: int = 10) -> None:
    frame.at(ORIGIN, scale=radius).lathe([(-0.3, 1.45), (0.2, 1.2), (0.1, 1, f.GLASS)], f.STEEL, sides)


def window(frame: Frame, width: float, height: float) -> None:
    frame.box((0, 0, -0.02), (width * 1.25, height * 1.25, width * 0.2), f.DARK, f.GLASS, taper=0.8)


def locker(frame: Frame, size: Vector, face: Finish, finish: Finish = f.PAINT) -> None:
    frame.box((0, 0, size[2] * 0.3), size, finish, face, taper=0.94)


def thruster_quad(frame: Frame, sides: int = 6) -> None:
    """A block with four nozzles, 0.8 m across."""
    frame.box((0, 0, 0.1), (0.34, 0.34, 0.36), f.PAINT, taper=0.75)
    for way in (X, Y, -X, -Y):
        frame.at(Z * 0.16, way + Z * 0.2).lathe([(0.08, 0), (0.4, 0.085, f.HEAT)], f.DARK, sides)


def engine(frame: Frame, length: float, radius: float, inside: Finish, sides: int = 16) -> None:
    """A chamber, and a hollow bell with a bright lip."""
    chamber = [(-0.05, 0.36), (0.14, 0.25, f.COPPER)]
    bell = [(0.36, 0.58, f.DARK), (0.66, 0.83), (0.96, 0.97, f.STEEL), (1, 1)]
    hollow = [(1, 0.93, inside), (0.75, 0.74), (0.6, 0)]
    frame.lathe([(z * length, r * radius, *rest) for z, r, *rest in chamber + bell + hollow], f.STEEL, sides)


def dish(frame: Frame, radius: float, sides: int = 16) -> None:
    """A reflector, with its feed on three legs."""
    frame = frame.at(ORIGIN, scale=radius)
    frame.lathe([(-0.12, 0.14), (0.08, 0.6), (0.33, 1), (0.14, 0.58), (0.06, 0)], f.PAINT, sides)
    frame.lathe([(0.55, 0.05), (0.66, 0.1)], f.DARK, 6)
    for angle in (0, 120, 240):
        frame.strut(polar(angle, 0.8, 0.21), polar(angle, 0.04, 0.61), 0.018, f.STEEL, 3)


def whip(frame: Frame, length: float) -> None:
    frame.at(ORIGIN, scale=length).lathe([(-0.05, 0.04), (0.12, 0.012), (1, 0.006)], f.STEEL, 4)


def docking_ring(frame: Frame, radius: float, sides: int = 16) -> None:
    """A collar with a seal, three guide petals and a hatch inside. It is half as high as its radius."""
    frame = frame.at(ORIGIN, scale=radius)
    collar = [(-0.1, 0.88), (0.14, 0.88), (0.16, 1), (0.32, 1), (0.32, 0.86, f.DARK), (0.1, 0.72, f.HATCH)]
    frame.lathe(collar, f.STEEL, sides)
    for angle in (30, 150, 270):
        petal = frame.at(polar(angle, 0.84, 0.24), polar(angle, -0.55, 1), polar(angle + 90))
        petal.box((0, 0, 0.15), (0.62, 0.05, 0.3), f.PAINT, taper=0.45)


def tank(frame: Frame, length: float, radius: float, finish: Finish, sides: int = 12, steps: int = 3) -> None:
    """Centred on the origin. Each domed end has `steps` bands."""
    angles = np.linspace(0, np.pi / 2, steps + 1)
    dome = [(length / 2 - 0.75 * radius * (1 - np.cos(angle)), radius * np.sin(angle)) for angle in angles]
    frame.lathe([(-z, r) for z, r in dome] + dome[::-1], finish, sides)


def band(frame: Frame, height: float, radius: float, width: float, finish: Finish, sides: int) -> None:
    """A raised strap round a body of this radius and as many sides."""
    frame.lathe([(height - width / 2, radius + width / 6), (height + width / 2, radius + width / 6)], finish, sides)


def truss(frame: Frame, length: float, half: float, bays: int, radius: float, finish: Finish, sides: int = 4) -> None:
    """A square girder from the origin: four chords, a zigzag on each face, and a frame at every second bay."""
    corners = half * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    stations = np.linspace(0, length, bays + 1)[:, None] * Z
    for side, (corner, after) in enumerate(zip(corners, np.roll(corners, -1, 0))):
        frame.strut(corner - Z * radius, corner + Z * (length + radius), radius * 1.5, finish, sides + 3)
        for bay in range(bays):
            near, far = stations[bay : bay + 2][:: 1 if (bay + side) % 2 else -1]
            frame.strut(corner + near, after + far, radius, finish, sides)
        for station in stations[::2]:
            frame.strut(corner + station, after + station, radius * 0.7, finish, sides - 1)


def panel(frame: Frame, at: Vector, size: Vector, finish: Finish) -> None:
    """A sheet across Z, set in a thinner rim that reaches to `size`."""
    width, length, thickness = size
    frame.sheet(at, (width - 1.6 * thickness, length - 1.6 * thickness, thickness), finish, f.STEEL)
    frame.box(at, (width, length, thickness * 0.5), f.STEEL)


def ram(frame: Frame, start: Vector, end: Vector, radius: float, sleeve: Finish, sides: int = 8) -> None:
    """A rod that slides in a sleeve."""
    way = np.subtract(end, start)
    length = np.linalg.norm(way)
    profile = [(0, radius), (0.6 * length, radius, f.DARK), (0.63 * length, 0.6 * radius, f.STEEL)]
    frame.at(start, unit(way)).lathe([*profile, (length, 0.6 * radius)], sleeve, sides)
