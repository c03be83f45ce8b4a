"""Our own meshes."""

import numpy as np

from . import ASSETS

Array = np.ndarray
Vector = tuple[float, float, float]
WHITE, GREY, DARK, GOLD, PANEL, RED = (
    (0.85, 0.85, 0.82), (0.45, 0.46, 0.48), (0.1, 0.1, 0.12), (0.85, 0.55, 0.15), (0.3, 0.4, 0.9), (0.7, 0.12, 0.06),
)


GLASS, CABIN, BLUE = (0.02, 0.025, 0.04), (0.85, 0.85, 0.83), (0.45, 0.6, 0.95)
# Each colour's material in craft.mtl.
MATERIALS = {WHITE: "plates", RED: "plates", CABIN: "cabin", GREY: "metal", DARK: "metal", GLASS: "glass", GOLD: "foil", PANEL: "cells", BLUE: "cells"}


def along(points: Array) -> Array:
    """The distance to each point of a line."""
    return np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]


def srgb(linear: tuple[float, ...]) -> list[float]:
    return [12.92 * part if part < 0.0031308 else 1.055 * part ** (1 / 2.4) - 0.055 for part in linear]


class Obj:
    """An OBJ file with a colour on each vertex. With `tile`, it has textures that repeat after that length."""

    def __init__(self, tile: float | None = None) -> None:
        self.tile, self.lines = tile, ["mtllib craft.mtl"] if tile else []
        self.count = 0
        self.known: dict[str, dict[str, int]] = {"vt": {}, "vn": {}}

    def number(self, kind: str, values: Array) -> int:
        line = " ".join([kind, *(f"{value + 0:g}" for value in values.round(3 if kind == "vt" else 2))])
        if line not in self.known[kind]:
            self.known[kind][line] = len(self.known[kind]) + 1
            self.lines.append(line)
        return self.known[kind][line]

    def face(self, corners: list[tuple[int, Array, Array | None]]) -> None:
        """Each corner is a vertex, its place in the texture, and its normal if it is smooth."""
        words = [str(vertex) for vertex, _, _ in corners]
        for i, (_, place, normal) in enumerate(corners if self.tile else []):
            words[i] += f"/{self.number('vt', place)}" + ("" if normal is None else f"/{self.number('vn', normal)}")
        self.lines.append("f " + " ".join(words))

    def loft(self, hoops: list[Array], colour: Vector, closed: bool = False) -> None:
        """Joins hoops of points, and caps the ends unless the last hoop joins the first."""
        first, n, tile, grid = self.count + 1, len(hoops[0]), self.tile or 1, np.array(hoops)
        self.lines += ["v %.4g %.4g %.4g %.3g %.3g %.3g" % (*point.round(4), *srgb(colour)) for hoop in hoops for point in hoop]
        self.lines += [f"usemtl {MATERIALS[colour]}"] if self.tile else []
        self.count += n * len(hoops)
        u = max((along(np.r_[hoop, hoop[:1]]) / tile for hoop in hoops), key=lambda lengths: lengths[-1])
        v = along(np.r_[grid[:, 0], grid[:1, 0]]) / tile
        if n > 8 and u[-1] > 0.5:  # it meets itself
            u *= round(u[-1]) / u[-1]
        for a in range(len(hoops) - (not closed)):
            b = (a + 1) % len(hoops)
            normals = np.cross(np.roll(grid[a] + grid[b], -1, 0) - np.roll(grid[a] + grid[b], 1, 0), grid[b] - grid[a])
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
            for i in range(n):
                quad = [(a, i), (a, i + 1), (a + 1, i + 1), (a + 1, i)]
                self.face([(first + j % len(hoops) * n + k % n, np.array([u[k], v[j]]), normals[k % n] if n > 8 else None) for j, k in quad])
        for hoop, order in [] if closed else [(0, range(n - 1, -1, -1)), (len(hoops) - 1, range(n))]:
            spokes = grid[hoop] - grid[hoop, 0]
            axes = np.array([spokes[1], np.cross(np.cross(spokes[1], spokes[-1]), spokes[1])])
            places = spokes @ (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T / tile
            self.face([(first + hoop * n + i, places[i], None) for i in order])

    def lathe(self, at: Vector, axis: Vector, profile: list[tuple[float, float]], colour: Vector, sides: int = 16) -> None:
        """`profile` holds (length along the axis, radius)."""
        w = np.array(axis) / np.linalg.norm(axis)
        u = np.cross(w, np.eye(3)[np.argmin(np.abs(w))])
        u /= np.linalg.norm(u)
        angle = np.arange(sides)[:, None] * 2 * np.pi / sides
        circle = np.cos(angle) * u + np.sin(angle) * np.cross(w, u)
        self.loft([at + w * length + circle * radius for length, radius in profile], colour)

    def box(self, at: Vector, size: Vector, colour: Vector) -> None:
        square = np.array([(0, -1, -1), (0, 1, -1), (0, 1, 1), (0, -1, 1)])
        self.loft([at + (square + (end, 0, 0)) * np.array(size) / 2 for end in (-1, 1)], colour)

    def strut(self, start: Vector, end: Vector, radius: float, colour: Vector, sides: int = 6) -> None:
        axis = np.subtract(end, start)
        self.lathe(start, axis, [(0, radius), (np.linalg.norm(axis), radius)], colour, sides)

    def save(self, name: str) -> None:
        (ASSETS / name).write_text("\n".join(self.lines) + "\n")


def ship() -> None:
    """A 70 m tug, bow at +X: cabin, spine, tanks, panels, dish and engines."""
    obj, x = Obj(7), (1, 0, 0)
    obj.lathe((0, 0, 0), x, [(14, 2), (16, 4.5), (26, 4.5), (31, 3), (33, 1.2)], CABIN, 20)
    obj.lathe((0, 0, 0), x, [(23, 4.56), (24.5, 4.56)], RED, 20)
    obj.box((28, 0, 3.2), (3.5, 3.2, 1.6), GLASS)
    obj.box((-4, 0, 0), (38, 2, 2), GREY)
    for along in (-14, -6):
        for y, z in ((4, 0), (-4, 0), (0, 4), (0, -4)):
            obj.lathe((along, y, z), x, [(-3.6, 0.8), (-3, 2), (-2, 2.6), (2, 2.6), (3, 2), (3.6, 0.8)], GOLD)
    for side in (-1, 1):
        obj.box((7, side * 14, 0), (0.5, 27, 0.5), GREY)
        for reach in (9, 15, 21, 27):
            obj.box((7, side * reach, 0.3), (10, 5.4, 0.15), PANEL)
        obj.lathe((-27, side * 2.4, 0), x, [(-7, 2.2), (-4, 1.7), (-1, 0.8), (0, 0.8)], DARK)
        obj.box((-23, 0, side * 8), (6, 0.25, 10), WHITE)
    obj.lathe((0, 0, 0), x, [(-27, 4.2), (-20, 4.2), (-19, 2)], WHITE, 8)
    obj.lathe((17, 0, 4), (0, 0, 1), [(0, 0.25), (6, 0.25)], GREY, 8)
    obj.lathe((17, 0, 10), (0.5, 0.3, 1), [(-0.3, 0.3), (0.3, 2), (1.1, 3.2), (0.5, 1.9), (0.1, 0.2)], WHITE)
    obj.save("ship.obj")


def skiff() -> None:
    """A craft of 20 m in few triangles, for fleets."""
    obj = Obj()
    obj.lathe((0, 0, 0), (1, 0, 0), [(-9, 1.6), (2, 2.2), (11, 0.3)], WHITE, 4)
    obj.box((-4, 0, 0), (5, 19, 0.3), GOLD)
    obj.save("skiff.obj")


def station() -> None:
    """A wheel of radius 1 about +Z, with six spokes, a hub and two wings."""
    obj = Obj(0.16)
    section = np.array([(0.07, -0.04), (0.07, 0.04), (0.03, 0.08), (-0.06, 0.06), (-0.06, -0.06), (0.03, -0.08)])
    outward = [np.array([np.cos(a), np.sin(a), 0]) for a in np.arange(48) * np.pi / 24]
    obj.loft([(1 + section[:, :1]) * out - section[:, 1:] * (0, 0, 1) for out in outward], CABIN, closed=True)
    for out in outward[::8]:
        obj.lathe((0, 0, 0), out, [(0.1, 0.035), (0.97, 0.035)], GREY, 8)
        obj.lathe((0, 0, 0), out, [(0.5, 0.04), (0.53, 0.07), (0.67, 0.07), (0.7, 0.04)], GOLD, 12)
    obj.lathe((0, 0, 0), (0, 0, 1), [(-0.75, 0.04), (-0.25, 0.04), (-0.2, 0.18), (0.2, 0.18), (0.3, 0.08), (0.45, 0.08)], WHITE)
    for side in (-1, 1):
        obj.box((side * 0.4, 0, -0.65), (0.7, 0.3, 0.01), PANEL)
    obj.save("station.obj")


def dock() -> None:
    """A station of 60 m: a truss along Y, panels and radiators that face +Z, and modules with a port on top."""
    obj, corners = Obj(5), [(-1.2, -1.2), (1.2, -1.2), (1.2, 1.2), (-1.2, 1.2)]
    for side, (x, z) in enumerate(corners):
        obj.strut((x, -30, z), (x, 30, z), 0.16, WHITE, 4)
        next_x, next_z = corners[(side + 1) % 4]
        for bay in range(20):
            ends = [3 * bay - 30, 3 * bay - 27][:: 1 if (bay + side) % 2 else -1]
            obj.strut((x, ends[0], z), (next_x, ends[1], next_z), 0.1, WHITE, 4)
    for side in (-1, 1):
        for y in (20, 27):
            obj.strut((-19, side * y, -1.5), (19, side * y, -1.5), 0.15, GREY)
            for x in (-16, -10.5, -5, 5, 10.5, 16):
                obj.box((x, side * y, -1.8), (5.2, 6, 0.1), BLUE)
        obj.strut((0, side * 10, -1.5), (-17, side * 10, -1.5), 0.15, GREY)
        for x in (-4.5, -9.5, -14.5):
            obj.box((x, side * 10, -1.8), (4.8, 8, 0.12), WHITE)
    for start, colour in ((-13, CABIN), (-3.5, GOLD), (6, CABIN)):
        obj.lathe((start, 0, 3.3), (1, 0, 0), [(0, 1), (0.8, 2.1), (8.7, 2.1), (9.5, 1)], colour, 24)
    obj.lathe((10.5, 0, 5), (0, 0, 1), [(0, 1.1), (1.2, 1.1), (1.6, 0.7)], RED)
    obj.save("dock.obj")


def capsule() -> None:
    """A ferry of 8 m, its nose at +X, with two wings."""
    obj, x = Obj(3.3), (1, 0, 0)
    obj.lathe((0, 0, 0), x, [(0, 2.1), (0.3, 2.2), (3.2, 0.9), (3.3, 0.6), (3.8, 0.6)], WHITE, 24)
    obj.lathe((0, 0, 0), x, [(-3.6, 1.8), (0, 1.8)], GOLD, 24)
    obj.lathe((0, 0, 0), x, [(-4.8, 0.7), (-3.6, 0.25)], DARK)
    obj.strut((-2, -4, 0), (-2, 4, 0), 0.08, GREY)
    for y in (-6.1, -3.7, 3.7, 6.1):
        obj.box((-2, y, 0), (2.2, 2.3, 0.06), BLUE)
    obj.save("capsule.obj")


def lander() -> None:
    """A lander of 7 m whose feet are at Z = 0."""
    obj, z = Obj(2.6), (0, 0, 1)
    obj.lathe((0, 0, 0), z, [(1.5, 2.2), (3, 2.2)], GOLD, 8)
    obj.lathe((0, 0, 0), z, [(3, 1.2), (3.5, 1.6), (4.9, 1.6), (5.8, 0.7), (6.1, 0.7)], CABIN, 12)
    obj.lathe((0, 0, 0), z, [(0.6, 0.75), (1.5, 0.35)], DARK)
    obj.strut((0.9, 0.5, 5), (1.1, 0.6, 7.4), 0.04, GREY)
    obj.lathe((1.1, 0.6, 7.4), (0.6, -0.3, 1), [(-0.05, 0.05), (0.08, 0.35), (0.22, 0.55), (0.1, 0.3)], WHITE)
    for x, y in ((1, 1), (-1, 1), (-1, -1), (1, -1)):
        obj.strut((1.4 * x, 1.4 * y, 2.9), (3 * x, 3 * y, 0.1), 0.09, GOLD)
        for root in ((2 * x, 0.5 * y, 1.6), (0.5 * x, 2 * y, 1.6)):
            obj.strut(root, (2.55 * x, 2.55 * y, 0.9), 0.05, GREY)
        obj.lathe((3 * x, 3 * y, 0), z, [(0, 0.42), (0.12, 0.48), (0.2, 0.12)], GREY, 12)
    obj.save("lander.obj")


def lumpy(name: str, radii: Vector, seed: int, dents: list[tuple[Vector, float]]) -> None:
    """An ellipsoid with random swells and craters, in km: the moon's true size, and not its true shape."""
    rng = np.random.default_rng(seed)
    rows, columns = 48, 96
    polar, around = np.meshgrid((np.arange(rows) + 0.5) * np.pi / rows, np.arange(columns) * 2 * np.pi / columns, indexing="ij")
    out = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), -np.cos(polar)], -1)
    scale = 1 + sum(0.025 * np.sin(out @ rng.normal(0, 2, 3) + rng.uniform(0, 6)) for _ in range(9))
    for centre, size in dents + [(rng.normal(size=3), rng.uniform(0.08, 0.24)) for _ in range(45)]:
        away = np.linalg.norm(out - centre / np.linalg.norm(centre), axis=-1) / size
        scale += size * (0.25 * np.minimum(away**2 - 1, 0) + 0.05 * np.exp(-(((away - 1) * 4) ** 2)))
    points = out * scale[..., None] * radii
    normals = np.cross(np.roll(points, -1, 1) - np.roll(points, 1, 1), np.gradient(points, axis=0))
    obj = Obj()
    obj.loft(list(points), (1, 1, 1))
    faces = ["f " + " ".join(f"{i}//{i}" for i in line.split()[1:]) for line in obj.lines if line[0] == "f"]
    obj.lines = [line.removesuffix(" 1 1 1") for line in obj.lines if line[0] == "v"]
    obj.lines += ["vn %.2f %.2f %.2f" % (*n / np.linalg.norm(n),) for n in normals.reshape(-1, 3)] + faces
    obj.save(name)


def write() -> None:
    for craft in (ship, skiff, station, dock, capsule, lander):
        craft()
    lumpy("phobos.obj", (13.0, 11.4, 9.1), 1, [((0.65, -0.75, 0), 0.42)])
    lumpy("deimos.obj", (7.8, 6.0, 5.1), 2, [])
