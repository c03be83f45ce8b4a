"""Our own craft."""

import numpy as np

from . import finishes as f
from . import fittings as fit
from .obj import Obj
from .solids import ORIGIN, Frame, X, Y, Z, polar


def tug_cabin(hull: Frame) -> None:
    """`hull` has Z toward the bow, and the ship's top at 90 degrees."""
    aft = [(13.6, 2), (14.6, 3.4), (16, 4.5, f.CABIN), (23, 4.5, f.RED), (24.5, 4.5, f.WHITE), (26, 4.5)]
    hull.lathe([*aft, (28.5, 3.95), (31, 3, f.SLATE), (32.4, 1.6)], f.QUILT, 28)
    for height in (16.1, 22.9):
        fit.band(hull, height, 4.5, 0.35, f.STEEL, 28)
    fit.docking_ring(hull.at(Z * 32.4), 1.2, 12)
    for angle in (51.4, 77.1, 102.9, 128.6):
        fit.window(hull.on_side(angle, 3.5, 29.7, 21), 1.15, 1.5)
    for angle in (45, 135, 225, 315):
        fit.thruster_quad(hull.on_side(angle, 4.47, 25.3, scale=2), 5)
    for angle in (0, 180):
        fit.locker(hull.on_side(angle, 4.22, 27.2, 12), (1.8, 1.8, 0.25), f.EMBLEM)
        fit.locker(hull.on_side(angle, 4.47, 20.2), (1.7, 1.7, 0.3), f.HATCH)
        for turn in (-17, 17):
            fit.handrail(hull.on_side(angle + turn, 4.48, 20.2, scale=1.6), 1.3)
    fit.ladder(hull, np.array([0, 4.65, 18]), np.array([0, 4.65, 22.8]), 0.8, 6)
    for angle in (65, 250):
        fit.whip(hull.on_side(angle, 4.45, 23.7), 3.5)


def tug_drive(hull: Frame) -> None:
    hull.lathe([(-27, 3.9), (-26.5, 4.2, f.WHITE), (-20.5, 4.2, f.GREY), (-19, 2)], f.SLATE, 8, flat=True)
    for angle in (45, 135, 225, 315):
        fit.thruster_quad(hull.on_side(angle, 3.88, -25.3, scale=2.2), 5)
        fit.locker(hull.on_side(angle, 3.88, -22.3), (2.2, 2.2, 0.4), f.LOUVRES)
    for side in (-1, 1):
        fit.locker(hull.on_side(90 + 90 * side, 3.88, -23.4), (2.3, 2.8, 0.6), f.AVIONICS)
        fit.engine(hull.at((side * 2.3, 0, -27), -Z), 7, 2.2, f.FLAME, 18)
        for other in (-1, 1):
            hull.strut((side * 1.6, other * 2.7, -26.8), (side * 2.3, other * 1.1, -29.6), 0.13, f.STEEL)
        fin = hull.at((0, 0, -23), X, Z)
        for reach in (5.55, 8.55, 11.55):
            fit.panel(fin, (0, side * reach, 0), (6, 2.85, 0.16), f.RADIATOR)
        for edge in (-2.4, 2.4):
            fin.strut((edge, side * 3.6, 0), (edge, side * 12.8, 0), 0.19, f.STEEL, 5)


def ship() -> None:
    """A 70 m tug, bow at +X: cabin, spine, tanks, panels, dish and engines."""
    root = Frame(Obj(), grain=1.5)
    hull = root.at(ORIGIN, X, Y)
    tug_cabin(hull)
    tug_drive(hull)
    fit.truss(hull.at(Z * -19.4), 33.4, 1, 12, 0.1, f.PAINT)
    hull.lathe([(-19.2, 0.6), (13.8, 0.6)], f.SILVER, 8)
    for angle in (0, 90, 180, 270):
        for along in (-14, -6):
            mount = hull.at(polar(angle, 4, along))
            fit.tank(mount, 7.2, 2.6, f.GOLD, 14)
            fit.band(mount, 0, 2.6, 0.4, f.PAINT, 14)
        feed = [polar(angle, 0.5, -0.6), polar(angle, 4, -2), polar(angle, 4, -18), polar(angle, 2.4, -20.2)]
        hull.pipe(feed, 0.2, f.STEEL)
    hull.lathe([(5.6, 1.75), (8.4, 1.75)], f.GREY, 8, flat=True)
    for side in (-1, 1):
        fit.tank(hull.at((0, side * 1.9, 11.2)), 3.2, 0.85, f.QUILT, 8, 2)
        fit.ram(root, (7, side * 1.4, 0), (7, side * 29.5, 0), 0.28, f.PAINT, 6)
        for edge in (-1, 1):
            root.strut((7, side * 2.4, 0), (7 + edge * 4.4, side * 6.5, 0.3), 0.12, f.STEEL)
        for reach in (9, 15, 21, 27):
            fit.panel(root, (7, side * reach, 0.3), (10, 5.4, 0.15), f.CELLS)
    fit.ram(root, (17, 0, 4.2), (17, 0, 9.9), 0.3, f.PAINT, 6)
    fit.dish(root.at((17, 0, 10), (0.5, 0.3, 1)), 3.2)
    root.obj.save("ship.obj")


def skiff() -> None:
    """A craft of 20 m, bow at +X, in few triangles and three materials, for fleets."""
    root = Frame(Obj(), grain=1.6)
    hull = root.at(ORIGIN, X, Y)
    # Each is a place along the hull, and the half width and half height there.
    sections = ((-7.6, 1.9, 1.5), (1.5, 2.2, 1.75), (7.5, 1.1, 0.85), (11, 0, 0))
    hexagon = np.array([polar(angle) for angle in range(0, 360, 60)])
    hoops = [hexagon * (width, height, 0) + Z * along for along, width, height in sections]
    hull.loft(hoops, [f.WHITE, f.WHITE, f.RED, f.RED], flat=True)
    root.at((3.6, 0, 1.3), (0.13, 0, 1)).box(ORIGIN, (4, 1.7, 1), f.GLASS, taper=0.55)
    hull.at(Z * -7.4, -Z).lathe([(0, 0.8), (1.6, 1.45, f.FLAME), (1, 0)], f.SLATE, 6)
    for side in (-1, 1):
        wing = root.turned(90 * side)
        # Each is a reach, the leading and trailing edges, and the thickness.
        ribs = ((1.5, 0.5, -6.6, 0.3), (9.3, -2.8, -6.3, 0.1))
        hoops = [
            [(reach, -side * lead, 0), (reach, -side * trail, thick * -side), (reach, -side * trail, thick * side)]
            for reach, lead, trail, thick in ribs
        ]
        wing.loft(np.array(hoops), [f.AMBER] * 2, flat=True)
        hull.at((side * 9.15, 0, 0)).lathe([(-6.6, 0.45), (-2.6, 0.45), (-0.8, 0)], f.RED, 4, flat=True)
    fin = [[(-2.5, 0, 1.2), (-7.3, 0.2, 1.2), (-7.3, -0.2, 1.2)], [(-5.5, 0, 2.6), (-7.5, 0.1, 2.6), (-7.5, -0.1, 2.6)]]
    root.loft(np.array(fin), [f.RED] * 2, flat=True)
    root.obj.save("skiff.obj")


def station() -> None:
    """A wheel of radius 1 about +Z, with six spokes, a hub and two wings. It is drawn as one of 100 m."""
    root = Frame(Obj(unit=100, digits=4), grain=3.2)
    outer = [(-8, 103, f.WHITE), (-4, 106.6, f.CABIN), (4, 106.6, f.WHITE), (8, 103, f.CABIN)]
    section = [*outer, (6.4, 95.5, f.GREY), (4, 94, f.CABIN), (-4, 94, f.GREY), (-6.4, 95.5, f.CABIN)]
    root.lathe([*section, section[0]], f.WHITE, 60)
    rib = np.array([(100.3 + (radius - 100.3) * 1.12, 0, -height * 1.1) for height, radius, _ in section])
    for angle in range(0, 360, 30):
        sector, spoked = root.turned(angle), angle % 60 == 0
        half = Y * (3 if spoked else 0.8)
        sector.loft([rib - half, rib + half], [f.RED if spoked else f.GREY] * 2, flat=True)
        for side in (-1, 1):
            if spoked:
                sector.strut((16, side * 4, 0), (95, side * 5.5, 0), 0.6, f.STEEL)
            else:
                sector.strut((15, 0, side * 19), (95, 0, side * 3), 0.35, f.STEEL, 3)
        if not spoked:
            fit.panel(sector, (86.5, 0, 0), (14, 26, 0.5), f.RADIATOR)
            continue
        spoke = sector.at(ORIGIN, X)
        shaft = [(16, 5), (22, 3.2, f.WHITE), (50, 3.2, f.GOLD), (53, 7), (67, 7), (70, 3.2, f.WHITE)]
        spoke.lathe([*shaft, (88, 3.2, f.GREY), (94.5, 5)], f.GREY, 12)
        for reach in (30, 42, 75, 85):
            spoke.box((0, 0, reach), (10.5, 1.2, 0.9), f.PAINT)
        fit.locker(root.on_side(angle + 30, 17.8, 0), (6, 6, 1.6), f.AVIONICS if angle % 120 else f.HATCH)
    below = [(-27, 5), (-20, 15, f.WHITE), (-16, 18, f.CABIN), (-5, 18, f.GREY), (5, 18, f.CABIN), (16, 18, f.WHITE)]
    root.lathe([*below, (20, 16), (30, 8, f.RED), (33, 8, f.WHITE), (41, 8)], f.QUILT, 24)
    fit.docking_ring(root.at(Z * 41), 7.5)
    fit.truss(root.at(Z * -74.5), 49, 2.8, 6, 0.4, f.PAINT)
    root.box((0, 0, -65), (8, 8, 5), f.GREY)
    for side in (-1, 1):
        root.strut((side * 3, 0, -65.8), (side * 74, 0, -65.8), 0.8, f.PAINT, 6)
        for reach in (14, 31.5, 49, 66.5):
            fit.panel(root, (side * reach, 0, -65), (16.6, 30, 0.6), f.CELLS)
        fit.tank(root.at((0, side * 8, -38)), 16, 4.2, f.SILVER, 10, 2)
    root.strut((0, 10, 25), (0, 21, 32), 0.6, f.STEEL)
    fit.dish(root.at((0, 21, 32), (0, 0.6, 1)), 8, 12)
    fit.whip(root.at((0, -13, 23)), 20)
    root.obj.save("station.obj")


def dock_wings(root: Frame, side: int) -> None:
    """The solar panels and the radiator toward one end of the truss."""
    for y in (side * 20, side * 27):
        root.box((0, y, -1.42), (2.9, 0.9, 0.5), f.GREY)
        for way in (-1, 1):
            fit.ram(root, (way * 1.3, y, -1.5), (way * 19, y, -1.5), 0.2, f.PAINT, 5)
        for x in (-16, -10.5, -5, 5, 10.5, 16):
            fit.panel(root, (x, y, -1.8), (5.2, 6, 0.1), f.CELLS)
            root.box((x, y, -1.68), (0.1, 5.7, 0.2), f.STEEL, taper=0.8)
    y = side * 10
    root.box((-0.3, y, -1.42), (2.7, 1.3, 0.6), f.GREY)
    root.strut((-1.5, y, -1.5), (-17, y, -1.5), 0.13, f.STEEL, 10)
    for way in (-1, 1):
        line = [(-1.5, y + way * 0.45, -1.3), (-2.3, y + way * 0.3, -1.68), (-16.6, y + way * 0.3, -1.68)]
        root.pipe(line, 0.04, f.COPPER, 5)
    for x in (-4.5, -9.5, -14.5):
        fit.panel(root, (x, y, -1.8), (4.8, 8, 0.12), f.RADIATOR)
        for end in (-1.7, 1.7):
            root.box((x + end, y, -1.56), (0.14, 0.85, 0.48), f.PAINT, taper=0.4)
    for x in (-7, -12):
        for reach in (-3.2, 3.2):
            root.box((x, y + reach, -1.76), (0.55, 0.3, 0.12), f.DARK, taper=0.8)


def dock_truss(root: Frame) -> None:
    fit.truss(root.at(Y * -30, Y), 60, 1.2, 20, 0.09, f.PAINT, 5)
    root.strut((0.95, -29, -0.9), (0.95, 29, -0.9), 0.06, f.COPPER)
    for side in (-1, 1):
        root.box((0, side * 29.95, 0), (2.3, 0.16, 2.3), f.GREY)
        fit.thruster_quad(root.at((0, side * 29.9, 0), Y * side, scale=1.7))
        for x in (-1.1, 1.1):
            root.strut((x, side * 3, 1.2), (x * 1.3, side * 1.7, 2.6), 0.11, f.STEEL, 5)
    # What is bulky stays clear of the radiator toward -Y, on which the tour shows the shadows of the struts.
    for y, face in ((-27, f.LOUVRES), (-4.5, f.AVIONICS), (17, f.AVIONICS), (22.5, f.LOUVRES)):
        root.box((0, y, 1.5), (2.2, 1.9, 0.6), f.QUILT, face, taper=0.9)
    for y in (-27.5, 25.5):
        fit.tank(root.at((0, y, 0), Y), 2.8, 0.85, f.GOLD, 10, 2)
    for x in (-1.95, 1.95):
        fit.tank(root.at((x, 5.4, 0.3), Y), 3.2, 0.7, f.SILVER, 12)
    fit.ram(root, (-1.2, 14, 1.2), (-1.5, 14, 3.6), 0.13, f.PAINT, 5)
    fit.dish(root.at((-1.5, 14, 3.7), (-0.5, 0.4, 1)), 1.3)
    # A jointed arm.
    joints = np.array([(0, 9, 1.9), (1.5, 12.5, 5.6), (4.6, 8.5, 4.6), (5, 7.6, 3.8)])
    root.box((0, 9, 1.45), (2.6, 1.5, 0.4), f.GREY, f.HAZARD, taper=0.9)
    root.pipe(joints, 0.16, f.QUILT, 6)
    for joint in joints:
        root.at(joint, (1, 0.3, 0)).lathe([(-0.3, 0.28), (0.3, 0.28)], f.DARK, 8)


def dock_modules(root: Frame) -> None:
    for start, skin in ((-13, f.QUILT), (-3.5, f.GOLD), (6, f.WHITE)):
        module = root.at((start, 0, 3.3), X, Y)
        near = [(-0.05, 0.95), (0.25, 1.15, f.GREY), (0.85, 2.1, skin)]
        module.lathe([*near, (8.65, 2.1, f.GREY), (9.25, 1.15, f.DARK), (9.55, 1.05)], f.DARK, 28)
        for height in (1, 4.75 if skin != f.WHITE else 2.5, 8.5):
            fit.band(module, height, 2.1, 0.22, f.RED if height == 2.5 else f.STEEL, 28)
        for angle in (25, 62, 118, 155):
            for height in (1.75, 3.6, 7.4):
                fit.handrail(module.on_side(angle, 2.09, height), 0.9)
        if skin == f.GOLD:
            for height, face in ((2.8, f.LOUVRES), (6.6, f.AVIONICS)):
                fit.locker(module.on_side(90, 2.05, height), (1.3, 1.6, 0.5), face)
            continue
        for angle in (0, 180):
            for height in (3.4, 5.9, 7.2):
                fit.porthole(module.on_side(angle, 2.1, height), 0.26, 8)
        fit.locker(module.on_side(90, 2.06, 7.3), (1.05, 1.05, 0.16), f.EMBLEM if skin == f.QUILT else f.TARGET)
        fit.whip(module.on_side(45, 2.08, 8), 1.7)
    fit.locker(root.at((-10.1, 0, 5.3)), (1.3, 1.3, 0.35), f.HATCH)
    root.at((10.5, 0, 5)).lathe([(0, 1.1), (0.9, 1.1, f.WHITE), (1.2, 0.85)], f.RED, 20)
    fit.docking_ring(root.at((10.5, 0, 6.2)), 0.82, 20)
    fit.docking_ring(root.at((-13.05, 0, 3.3), -X), 0.9)
    fit.docking_ring(root.at((15.55, 0, 3.3), X), 0.9)


def dock() -> None:
    """A station of 60 m: a truss along Y, panels and radiators that face +Z, and modules with a port on top."""
    root = Frame(Obj())
    dock_truss(root)
    dock_modules(root)
    for side in (-1, 1):
        dock_wings(root, side)
    root.obj.save("dock.obj")


def capsule() -> None:
    """A ferry of 8 m, its nose at +X, with two wings."""
    root = Frame(Obj(), grain=0.75)
    hull = root.at(ORIGIN, X, Y)
    cone = [(-0.05, 1.9), (0.08, 2.14), (0.3, 2.2, f.SLATE), (0.62, 2.057, f.WHITE), (2.75, 1.102, f.RED)]
    hull.lathe([*cone, (2.95, 1.012, f.GREY), (3.2, 0.9), (3.3, 0.62, f.QUILT), (3.5, 0.6)], f.COPPER, 32)
    fit.docking_ring(hull.at(Z * 3.48), 0.64, 20)
    service = [(-3.7, 1.1), (-3.55, 1.8, f.GOLD), (-1.1, 1.8, f.RADIATOR), (0, 1.8)]
    hull.lathe(service, f.SILVER, 32)
    for height in (-3.45, -1.1):
        fit.band(hull, height, 1.8, 0.14, f.STEEL, 32)
    fit.engine(hull.at(Z * -3.65, -Z), 1.15, 0.7, f.FLAME)
    lean = 24.1
    for angle in (56, 124, 236, 304):
        fit.window(hull.on_side(angle, 1.42, 2.05, lean), 0.36, 0.42)
    for angle, face in ((90, f.HATCH), (270, f.EMBLEM)):
        fit.locker(hull.on_side(angle, 1.69, 1.4, lean), (0.85, 0.85, 0.1), face)
        fit.locker(hull.on_side(angle, 1.77, -2.3), (0.8, 1, 0.28), f.AVIONICS if angle == 90 else f.LOUVRES)
        for turn in (-22, 22):
            fit.handrail(hull.on_side(angle + turn, 1.8, 1.15, lean, 0.7), 0.8)
            fit.handrail(hull.on_side(angle + turn, 1.79, -2.3, scale=0.8), 1.5)
    for angle in (45, 135, 225, 315):
        fit.thruster_quad(hull.on_side(angle, 1.79, -0.62), 8)
        hull.at(polar(angle, 1.3, -3.55), -Z).lathe([(0, 0.05), (0.45, 0.16, f.HEAT)], f.DARK, 8)
    for side in (-1, 1):
        fit.porthole(hull.on_side(90 + 90 * side, 1.66, 1.5, lean), 0.2, 12)
        fit.ram(root, (-2, side * 1.7, 0), (-2, side * 2.4, 0), 0.16, f.PAINT)
        for edge in (-0.8, 0.8):
            root.strut((-2, side * 2.15, 0), (-2 + edge, side * 2.62, 0), 0.04, f.STEEL)
            root.box((-2 + edge, side * 4.9, 0), (0.16, 0.26, 0.1), f.DARK)
        for y in (3.7, 6.1):
            fit.panel(root, (-2, side * y, 0), (2.2, 2.3, 0.06), f.CELLS)
    hull.strut(polar(225, 1.7, -3), polar(225, 2.3, -3.2), 0.04, f.STEEL)
    fit.dish(hull.on_side(225, 2.33, -3.2, -25), 0.42, 12)
    fit.whip(hull.on_side(40, 1.79, -3), 0.9)
    root.obj.save("capsule.obj")


def lander_leg(frame: Frame) -> None:
    """Toward +X."""
    foot, knee = (4.243, 0, 0), (3.38, 0, 1.15)
    fit.ram(frame, (1.96, 0, 2.9), (4.243, 0, 0.12), 0.12, f.GOLD)
    frame.box((2.02, 0, 2.8), (0.3, 0.36, 0.34), f.DARK)
    for side in (-1, 1):
        frame.strut((1.9, side * 0.75, 1.6), knee, 0.05, f.STEEL, 5)
        frame.strut((1.9, side * 0.7, 1.65), (2.6, 0, 2.12), 0.035, f.STEEL)
    frame.at(foot).lathe([(0, 0.36), (0.14, 0.48), (0.08, 0.38, f.STEEL), (0.24, 0.08)], f.GOLD, 12)


def lander() -> None:
    """A lander of 7 m whose feet are at Z = 0."""
    root = Frame(Obj(), grain=0.85)
    root.lathe([(1.35, 1.7), (1.5, 2.2, f.GOLD), (2.9, 2.2, f.GREY), (3, 2.12)], f.SLATE, 8, flat=True)
    cabin = [(2.95, 1.15), (3.5, 1.6, f.WHITE), (4.7, 1.6, f.RED), (4.9, 1.6, f.WHITE), (5.7, 0.85, f.QUILT)]
    root.lathe([*cabin, (5.85, 0.66)], f.SLATE, 12, flat=True)
    fit.docking_ring(root.at(Z * 5.82), 0.64)
    fit.engine(root.at(Z * 1.45, -Z), 0.85, 0.75, f.HEAT)
    for angle in (45, 135, 225, 315):
        lander_leg(root.turned(angle))
        root.strut(polar(angle, 1.5, 4.45), polar(angle, 1.9, 4.45), 0.07, f.DARK, 5)
        fit.thruster_quad(root.on_side(angle, 1.88, 4.45, scale=0.85))
    corners = [polar(22.5 + 45 * i, 2.2) for i in range(9)]
    for corner, after in zip(corners, corners[1:]):
        root.strut(corner + Z * 1.46, corner + Z * 2.95, 0.05, f.DARK)
        root.strut(corner + Z * 1.52, after + Z * 1.52, 0.035, f.DARK)
    for angle in (30, 150, 210, 330):
        fit.tank(root.at(polar(angle, 1.8, 3.17)), 0.42, 0.22, f.COPPER, 8, 2)
        fit.locker(root.on_side(angle, 1.55, 3.9), (0.45, 0.5, 0.12), f.LOUVRES if angle % 180 == 30 else f.AVIONICS)
    for angle in (0, 180):
        for y in (-0.3, 0.3):
            fit.band(root.at(polar(angle, 1.66, 3.45), Y), y, 0.45, 0.07, f.DARK, 12)
        fit.tank(root.at(polar(angle, 1.66, 3.45), Y), 1.5, 0.45, f.SILVER)
        fit.locker(root.on_side(angle, 2.03, 2.2), (1, 0.9, 0.3), f.AVIONICS if angle else f.LOUVRES)
        fit.porthole(root.on_side(angle, 1.55, 4.33), 0.19, 12)
    for angle in (60, 90, 120, 240, 270, 300):
        fit.window(root.on_side(angle, 1.21, 5.28, 42), 0.4, 0.5)
    fit.locker(root.on_side(90, 1.55, 4.1), (0.74, 0.74, 0.06), f.EMBLEM)
    fit.locker(root.on_side(90, 2.03, 2.2), (1.1, 0.9, 0.4), f.HAZARD, f.QUILT)
    # The way down: a hatch, a railed porch and a ladder.
    fit.locker(root.on_side(270, 1.5, 3.95), (0.95, 1.15, 0.24), f.HATCH)
    root.box((0, -2, 3.06), (1, 1.3, 0.07), f.GREY)
    fit.ladder(root, np.array([0, -2.62, 3.08]), np.array([0, -3.2, 0.3]), 0.6, 9)
    for x in (-0.46, 0.46):
        root.pipe([(x, -1.5, 3.85), (x, -2.4, 3.85), (x, -2.6, 3.62), (x, -2.6, 3.05)], 0.025, f.YELLOW)
        root.strut((x, -2, 1.6), (x * 0.65, -2.95, 1.5), 0.025, f.STEEL)
    for angle in (30, 150, 210, 330):
        fit.handrail(root.on_side(angle, 1.21, 5.27, 42, 0.7), 0.9)
    fit.ram(root, (0.9, 0.5, 5), (1.1, 0.6, 7.4), 0.055, f.PAINT, 6)
    fit.dish(root.at((1.1, 0.6, 7.4), (0.6, -0.3, 1)), 0.56)
    fit.whip(root.at((-0.85, 0.4, 5.55), (-0.25, 0.1, 1)), 1.4)
    root.obj.save("lander.obj")


def write() -> None:
    for craft in (ship, skiff, station, dock, capsule, lander):
        craft()
