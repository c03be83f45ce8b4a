"""Closed solids that are wound outward, each built in axes of its own. Lengths are in metres, angles in degrees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .finishes import DECAL_COLUMNS, DECAL_ROWS, DECALS, Finish
from .obj import Obj

Array = np.ndarray
Vector = Sequence[float] | Array
# A height and a radius, and perhaps the finish from there on.
Profile = Sequence[tuple[float, float] | tuple[float, float, Finish]]
X, Y, Z = np.eye(3)
ORIGIN = (0, 0, 0)
# Bands that meet at less than this angle are shaded as one curve.
CREASE = 33


def unit(vector: Vector) -> Array:
    return np.divide(vector, np.linalg.norm(vector, axis=-1, keepdims=True))


def polar(angle: float, radius: float = 1, height: float = 0) -> Array:
    return np.array([radius * np.cos(np.radians(angle)), radius * np.sin(np.radians(angle)), height])


def circle(sides: int) -> Array:
    """The middle of its last side lies toward +X."""
    return np.array([polar((i + 0.5) * 360 / sides) for i in range(sides)])


def in_decal(name: str, shares: Array) -> Array:
    """From shares of one decal's square to places in the whole image. A margin keeps its neighbours out."""
    row, column = divmod(DECALS.index(name), DECAL_COLUMNS)
    return (0.03 + 0.94 * shares + (column, DECAL_ROWS - 1 - row)) / (DECAL_COLUMNS, DECAL_ROWS)


@dataclass(frozen=True)
class Frame:
    """Axes in which to build. `grain` enlarges every texture that tiles."""

    obj: Obj
    grain: float = 1
    origin: Array = field(default_factory=lambda: np.zeros(3))
    axes: Array = field(default_factory=lambda: np.eye(3))
    scale: float = 1

    def at(self, origin: Vector, up: Vector = Z, right: Vector | None = None, scale: float = 1) -> Frame:
        """Axes whose Z is `up`, and whose X is as near to `right` as can be."""
        z = unit(up)
        y = unit(np.cross(z, (X if abs(z[0]) < 0.9 else Y) if right is None else right))
        axes = np.array([np.cross(y, z), y, z]) @ self.axes
        return replace(self, origin=self.placed(origin), axes=axes, scale=self.scale * scale)

    def turned(self, angle: float) -> Frame:
        return self.at(ORIGIN, Z, polar(angle))

    def on_side(self, angle: float, radius: float, height: float, lean: float = 0, scale: float = 1) -> Frame:
        """Axes that stand on a body turned about Z: their Z is outward, raised by `lean`, and their Y runs up it."""
        outward = polar(angle, 1, np.tan(np.radians(lean)))
        return self.at(polar(angle, radius, height), outward, polar(angle + 90), scale)

    def placed(self, points: Vector) -> Array:
        return self.origin + np.multiply(points, self.scale) @ self.axes

    def tiles(self, length: float, finish: Finish, steps: int) -> float:
        """How many tiles span a length: whole steps, unless it is less than half of one."""
        count = length * self.scale / (finish.tile * self.grain) * steps
        return (round(count) or count) / steps

    def flat_face(self, points: Array, finish: Finish) -> None:
        """Its texture stands on its first edge."""
        places = None
        if finish.tile or finish.decal:
            spokes = points - points[0]
            normal = np.cross(spokes, np.roll(spokes, -1, 0)).sum(0)
            right = unit(spokes[1] if spokes[1].any() else spokes[2] - spokes[-1])
            places = spokes @ np.array([right, unit(np.cross(normal, right))]).T
            size = np.ptp(places, axis=0)
            places = (places - places.min(0)) / size
            if finish.decal:
                places = in_decal(finish.decal, places)
            else:
                places *= [self.tiles(length, finish, finish.steps) for length in size]
        self.obj.face(finish, self.placed(points), places, None)

    def flat_bands(self, hoops: Array, finishes: Sequence[Finish]) -> None:
        for low, high, finish in zip(hoops, hoops[1:], finishes):
            for i in range(len(low)):
                self.flat_face(np.array([low[i - 1], low[i], high[i], high[i - 1]]), finish)

    def smooth_bands(self, hoops: Array, finishes: Sequence[Finish]) -> None:
        """A texture wraps round each run of bands that has one finish and no crease. A decal is cast along Z."""
        middles, rises = hoops[1:] + hoops[:-1], np.diff(hoops, axis=0)
        normals = unit(np.cross(np.roll(middles, -1, 1) - np.roll(middles, 1, 1), rises))
        creased = (normals[1:] * normals[:-1]).sum(2).min(1) < np.cos(np.radians(CREASE))
        lows, highs = normals.copy(), normals.copy()
        lows[1:][~creased] = highs[:-1][~creased] = unit((normals[1:] + normals[:-1])[~creased])
        pairs = enumerate(zip(finishes, finishes[1:], creased), 1)
        breaks = [i for i, (below, above, crease) in pairs if below != above or (crease and not above.decal)]
        for start, end in zip([0, *breaks], [*breaks, len(rises)]):
            finish = finishes[start]
            run = np.concatenate([hoops[start : end + 1], hoops[start : end + 1, :1]], 1)
            places = self.wrapped(run, finish)
            for row, i in np.ndindex(end - start, hoops.shape[1]):
                quad = ([row, row, row + 1, row + 1], [i, i + 1, i + 1, i])
                low, high, after = lows[start + row], highs[start + row], (i + 1) % hoops.shape[1]
                smooth = np.array([low[i], low[after], high[after], high[i]]) @ self.axes
                self.obj.face(finish, self.placed(run[quad]), None if places is None else places[quad], smooth)

    def wrapped(self, run: Array, finish: Finish) -> Array | None:
        """Places in the texture for hoops whose last point repeats their first."""
        if finish.decal:
            return in_decal(finish.decal, 0.5 + run[..., :2] / np.abs(run[..., :2]).max() / 2)
        if not finish.tile:
            return None
        girth = np.linalg.norm(np.diff(run, axis=1), axis=2).sum(1).max()
        rise = np.r_[0, np.linalg.norm(np.diff(run[:, 0], axis=0), axis=1).cumsum()]
        u = np.linspace(0, self.tiles(girth, finish, 1), run.shape[1])
        return np.dstack(np.meshgrid(u, rise / rise[-1] * self.tiles(rise[-1], finish, finish.steps)))

    def loft(self, hoops: Sequence[Array], finishes: Sequence[Finish], flat: bool = False) -> None:
        """Joins hoops that run anticlockwise about the way ahead. Each has the finish of what follows it.

        The ends are capped, unless they are points or the last hoop repeats the first.
        """
        grid = np.array(hoops, float)
        (self.flat_bands if flat else self.smooth_bands)(grid, finishes)
        if not np.array_equal(grid[0], grid[-1]):
            for cap, finish in ((grid[0, ::-1], finishes[0]), (np.roll(grid[-1], 1, 0), finishes[-1])):
                if np.ptp(cap, axis=0).any():
                    self.flat_face(cap, finish)

    def lathe(self, profile: Profile, finish: Finish, sides: int = 16, flat: bool = False) -> None:
        """Turns a profile about Z. It climbs the outside, and may come back down the inside."""
        finishes = []
        for _, _, *change in profile:
            finishes.append(change[0] if change else finishes[-1] if finishes else finish)
        self.loft([circle(sides) * radius + Z * height for height, radius, *_ in profile], finishes, flat)

    def box(self, at: Vector, size: Vector, finish: Finish, top: Finish | None = None, taper: float = 1) -> None:
        """`top` is the finish of the face toward +Z, and `taper` its size against the bottom's."""
        square = np.array([(1, -1, 0), (1, 1, 0), (-1, 1, 0), (-1, -1, 0)])
        hoops = [at + corners * size / 2 for corners in (square - Z, square * taper + Z)]
        self.loft(hoops, [finish, top or finish], flat=True)

    def sheet(self, at: Vector, size: Vector, finish: Finish, edge: Finish) -> None:
        """A thin box with `finish` on both of its faces across Z."""
        square = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
        low, high = (at + (square + end * Z) * size / 2 for end in (-1, 1))
        self.flat_bands(np.array([low, high]), [edge])
        self.flat_face(low[::-1], finish)
        self.flat_face(high, finish)

    def strut(self, start: Vector, end: Vector, radius: float, finish: Finish, sides: int = 4) -> None:
        self.pipe([start, end], radius, finish, sides)

    def pipe(self, path: Sequence[Vector], radius: float, finish: Finish, sides: int = 4) -> None:
        """A tube with mitred bends."""
        points = np.array(path, float)
        ways = unit(np.diff(points, axis=0))
        # Askew, so that the struts of a lattice have no faces in its plane, where they would overlap.
        right = unit(np.cross(ways[0], (0.36, 0.53, 0.77)))
        hoops = [points[0] + circle(sides)[:, :2] @ [right, np.cross(ways[0], right)] * radius]
        for point, way, onward in zip(points[1:], ways, [*ways[1:], ways[-1]]):
            mitre = way + onward
            hoops.append(hoops[-1] + np.outer((point - hoops[-1]) @ mitre / (way @ mitre), way))
        self.loft(hoops, [finish] * len(hoops))
