"""Writes faces as an OBJ file with a colour on each vertex, and one run of faces for each material."""

import numpy as np

from . import ASSETS
from .finishes import Finish

Array = np.ndarray


def srgb(linear: tuple[float, ...]) -> Array:
    return np.array([12.92 * part if part < 0.0031308 else 1.055 * part ** (1 / 2.4) - 0.055 for part in linear])


def decimals(values: Array, digits: int) -> str:
    return " ".join(f"{value + 0:g}" for value in values.round(digits))


class Obj:
    """`unit` is the file's unit of length in metres, and `digits` its decimal places."""

    def __init__(self, unit: float = 1, digits: int = 3) -> None:
        self.unit, self.digits = unit, digits
        self.known: dict[str, dict[str, int]] = {"v": {}, "vt": {}, "vn": {}}
        self.faces: dict[str, list[str]] = {}

    def number(self, kind: str, text: str) -> str:
        return str(self.known[kind].setdefault(text, len(self.known[kind]) + 1))

    def face(self, finish: Finish, points: Array, places: Array | None, normals: Array | None) -> None:
        """A corner that lies on the one before it is left out, as at the tip of a cone."""
        colour = decimals(srgb(finish.colour), 2)
        positions = [decimals(point / self.unit, self.digits) for point in points]
        corners = []
        for i, position in enumerate(positions):
            if position != positions[i - 1]:
                place = "" if places is None else self.number("vt", decimals(places[i], 3))
                normal = "" if normals is None else self.number("vn", decimals(normals[i], 2))
                corners.append("/".join([self.number("v", f"{position} {colour}"), place, normal]).rstrip("/"))
        self.faces.setdefault(finish.material, []).append("f " + " ".join(corners))

    def save(self, name: str) -> None:
        lines = ["mtllib craft.mtl", *(f"{kind} {text}" for kind, texts in self.known.items() for text in texts)]
        for material, faces in self.faces.items():
            lines += [f"usemtl {material}", *faces]
        (ASSETS / name).write_text("\n".join(lines) + "\n")
