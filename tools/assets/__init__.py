"""The parts of make_assets.py."""

from pathlib import Path

ASSETS = Path(__file__).parents[2] / "assets"
