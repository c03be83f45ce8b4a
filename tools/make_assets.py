#!/usr/bin/env python3
"""Writes the meshes and images in assets/, whose README names the sources. Needs numpy and pillow.

    make_assets.py                        our own meshes, their textures, the sail and lamp shapes
    make_assets.py LAND_50M_JSON BSC      also land.png and stars.bin
    make_assets.py --maps FOLDER          the worlds' maps, from packages that pip, npm and apt-get fetch into FOLDER
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np
from assets import ASSETS, craft, finishes, maps, moons, textures
from PIL import Image, ImageDraw


def images() -> None:
    x, y = np.meshgrid(*[(np.arange(256) - 127.5) / 128] * 2)
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    petal = (np.abs(np.sin(3 * angle)) * radius > 0.13) & (radius < 0.55 + 0.43 * np.abs(np.sin(3 * angle)))
    solid = (petal & (radius > 0.27)) | (radius < 0.12) | ((np.abs(np.cos(3 * angle)) * radius < 0.05) & (radius < 0.4))
    Image.fromarray(np.uint8(solid[..., None] * (236, 208, 140, 255))).save(ASSETS / "sail.png", optimize=True)
    disc = np.clip((1 - radius) * 4, 0, 1) ** 2
    shapes = {
        "flood": disc * (0.6 + 0.4 * np.exp(-6 * radius**2)),
        "slats": disc * np.clip(0.5 + 2 * np.cos(y * 5 * np.pi), 0, 1),
        "halo": np.exp(-(((radius - 0.7) * 8) ** 2)) * (radius < 1),
    }
    for name, strength in shapes.items():
        Image.fromarray(np.uint8(255 * strength ** (1 / 2.2))).save(ASSETS / f"{name}.png", optimize=True)


def land(topology: Path) -> None:
    """White on black, equirectangular, from TopoJSON polygons."""
    world, width = json.loads(topology.read_text()), 8192
    arcs = [np.cumsum(arc, 0) * world["transform"]["scale"] + world["transform"]["translate"] for arc in world["arcs"]]
    image = Image.new("L", (width, width // 2))
    for polygon in (polygon for geometry in world["objects"]["land"]["geometries"] for polygon in geometry["arcs"]):
        rings = [np.concatenate([arcs[i] if i >= 0 else arcs[~i][::-1] for i in ring]) for ring in polygon]
        for hole, ring in enumerate(ring for ring in rings if ring[:, 1].max() > -89):
            ring[:, 0] = np.unwrap(ring[:, 0], period=360)
            if abs(ring[0, 0] - ring[-1, 0]) > 180:  # it goes round the south pole
                ring = np.r_[ring, [(ring[-1, 0], -90), (ring[0, 0], -90)]]
            for turn in (-360, 0, 360):
                pixels = (ring * (1, -1) + (180 + turn, 90)) * width / 360
                ImageDraw.Draw(image).polygon(pixels.ravel().tolist(), 0 if hole else 255)
    image.reduce(2).save(ASSETS / "land.png", optimize=True)


# The catalogue has these variable stars at their brightest. By right ascension and declination, here is the middle of
# each one's usual range, to half a magnitude.
VARIABLES = {
    (239.88, 25.92): 10.0,  # T Coronae Borealis, between its novae
    (34.84, -2.98): 6.5,  # Mira
    (297.64, 32.91): 9.5,  # Chi Cygni
    (202.43, -23.28): 7.0,  # R Hydrae
    (359.60, 51.39): 10.0,  # R Cassiopeiae
    (43.47, -49.89): 9.5,  # R Horologii
    (88.96, 20.18): 9.0,  # U Orionis
    (39.26, 34.26): 9.0,  # R Trianguli
    (237.67, 15.13): 10.0,  # R Serpentis
    (152.34, -61.55): 7.0,  # S Carinae
    (143.06, -62.79): 7.0,  # R Carinae
    (146.89, 11.43): 8.0,  # R Leonis
    (286.59, 8.23): 9.0,  # R Aquilae
    (108.39, -44.64): 7.5,  # L2 Puppis, since it faded in the 1990s
}


def usual_magnitude(ra: float, dec: float, listed: float) -> float:
    return next((usual for (x, y), usual in VARIABLES.items() if abs(x - ra) + abs(y - dec) < 0.02), listed)


def stars(catalogue: Path) -> None:
    """Three little-endian f32 per star: right ascension and declination in degrees, and magnitude."""
    rows = [line.split()[:3] for line in catalogue.read_text().splitlines() if line.strip() and line[0] != "#"]
    listed = [(float(ra) * 15, float(dec), float(mag)) for dec, ra, mag in rows]
    (ASSETS / "stars.bin").write_bytes(b"".join(struct.pack("<3f", *star[:2], usual_magnitude(*star)) for star in listed))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--maps"]:
        sys.exit(maps.write(Path(sys.argv[2])))
    craft.write()
    finishes.write()
    textures.write()
    moons.write()
    images()
    if len(sys.argv) == 3:
        land(Path(sys.argv[1]))
        stars(Path(sys.argv[2]))
