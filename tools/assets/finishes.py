"""The materials of our craft, and the colours in which they are used."""

from dataclasses import dataclass

from . import ASSETS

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

newmtl paint
Pr 0.55

newmtl metal
Pm 0.6
Pr 0.42

newmtl glass
Pr 0.2

newmtl foil
norm foil-normal.png
Pm 0.75
Pr 0.4

newmtl quilt
norm quilt-normal.png
Pr 0.85

newmtl cells
map_Kd cells.png
Pr 0.38

newmtl radiator
map_Kd radiator.png
Pr 0.6

newmtl decals
map_Kd decals.png
Pr 0.5

newmtl flame
Pr 1
Ke 2.5 2.5 2.5
map_Ke decals.png
"""

# The squares of decals.png, row by row.
DECALS = ("hatch", "target", "louvres", "avionics", "emblem", "flame", "hazard", "heat")
DECAL_COLUMNS, DECAL_ROWS = 4, 2


@dataclass(frozen=True)
class Finish:
    material: str
    # Linear.
    colour: tuple[float, float, float]
    # The metres after which its textures repeat, or 0 if none does.
    tile: float = 0
    # A face spans a whole number of these parts of a tile, so that seams fall on its edges.
    steps: int = 1
    decal: str | None = None


WHITE = Finish("plates", (0.85, 0.85, 0.82), 3.4, 4)
GREY = Finish("plates", (0.42, 0.44, 0.47), 3.4, 4)
SLATE = Finish("plates", (0.09, 0.1, 0.12), 3.4, 4)
RED = Finish("plates", (0.62, 0.1, 0.04), 3.4, 4)
CABIN = Finish("cabin", (0.85, 0.85, 0.82), 3.4)
PAINT = Finish("paint", (0.76, 0.76, 0.73))
YELLOW = Finish("paint", (0.85, 0.55, 0.06))
STEEL = Finish("metal", (0.6, 0.61, 0.63))
DARK = Finish("metal", (0.16, 0.16, 0.18))
COPPER = Finish("metal", (0.7, 0.36, 0.18))
GLASS = Finish("glass", (0.01, 0.018, 0.035))
GOLD = Finish("foil", (0.88, 0.56, 0.15), 2.2, 2)
SILVER = Finish("foil", (0.75, 0.76, 0.78), 2.2, 2)
QUILT = Finish("quilt", (0.8, 0.78, 0.72), 2, 4)
CELLS = Finish("cells", (0.9, 0.9, 0.9), 1.3)
RADIATOR = Finish("radiator", (0.86, 0.86, 0.85), 2)
AMBER = Finish("plates", (0.88, 0.56, 0.16), 3.4, 4)
HATCH, TARGET, LOUVRES, AVIONICS, EMBLEM, HAZARD, HEAT = (
    Finish("decals", (0.85, 0.85, 0.82), decal=name) for name in DECALS if name != "flame"
)
FLAME = Finish("flame", (0.03, 0.03, 0.035), decal="flame")


def write() -> None:
    (ASSETS / "craft.mtl").write_text(LIBRARY)
