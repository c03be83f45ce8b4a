#!/usr/bin/env python3
"""Plots each mode's shadow cost against 1 to 128 casters, as SVG on standard output.

    tools/plot_casters.py target/release/antumbra > docs/images/casters.svg
"""

import html
import json
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

COUNTS = [2**power for power in range(8)]
COLOURS = {"loop-all": "#b0b0b0", "loop-culled": "#d1495b", "loop-table": "#6a4c93", "loop-linear": "#e09f3e", "atlas": "#00798c"}
LEFT, RIGHT, TOP, BOTTOM = 70, 620, 50, 370
WORLD = """
body = [
    { name = "Sun", radius_km = 695700, position_km = ["1 au", 0, 0], star = {} },
    { name = "World", radius_km = 6378 },
    %s
]
view = [{ name = "fill", target = "World", eye_km = [26000, 0, 0], fov_deg = 12 }]
"""


def scene(count: int) -> str:
    """A planet that fills the picture, and moons whose shadows all move across it."""
    rng, moons = random.Random(1), []
    for number in range(count):
        size = rng.uniform(40_000, 70_000)
        period, anomaly = 133_765 * (size / 56_531) ** 1.5, math.degrees(rng.uniform(-3400, 3400) / size)
        moons.append(
            f'{{ name = "{number}", radius_km = {rng.uniform(60, 140)}, position_km = [0, 0, {rng.uniform(-1900, 1900)}], '
            f"orbit = {{ semi_major_axis_km = {size}, period_s = {period}, mean_anomaly_deg = {anomaly} }} }},"
        )
    return WORLD % "\n".join(moons)


def measure(program: str, count: int) -> tuple[str, dict[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "casters.toml")
        path.write_text(scene(count))
        frames = min(120, max(480 // count, 12))
        options = ["--frames", str(frames), "--step", "0.017", "--shadows", ",".join(["off", *COLOURS]), "--json"]
        result = json.loads(subprocess.run([program, "bench", path, *options], stdout=subprocess.PIPE, check=True).stdout)
    costs = {mode: result["modes"][mode]["scene_ms"] - result["modes"]["off"]["scene_ms"] for mode in COLOURS}
    print(count, *(f"{mode} {cost:.3f}" for mode, cost in costs.items()), file=sys.stderr)
    return result["adapter"], costs


def plot(adapter: str, runs: list[dict[str, float]]) -> str:
    high = math.ceil(math.log10(max(max(costs.values()) for costs in runs)))
    low = high - 5

    def x(count: int) -> float:
        return LEFT + (RIGHT - LEFT) * math.log2(count) / math.log2(COUNTS[-1])

    def y(cost: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (math.log10(max(cost, 10**low)) - low) / (high - low)

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 730 420" font-family="sans-serif" font-size="13">',
        '<rect width="730" height="420" fill="white"/>',
        f'<text x="{LEFT}" y="28">Shadow cost in ms at 1280×720, on {html.escape(adapter)}</text>',
        f'<text x="{(LEFT + RIGHT) / 2}" y="410" text-anchor="middle">Casters</text>',
    ]
    for cost in (10**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{LEFT} {y(cost):.1f}H{RIGHT}" stroke="#e4e4e4"/>')
        parts.append(f'<text x="{LEFT - 8}" y="{y(cost) + 4:.1f}" text-anchor="end">{cost:g}</text>')
    parts += [f'<text x="{x(count):.1f}" y="390" text-anchor="middle">{count}</text>' for count in COUNTS]
    label = 0.0
    for mode, colour in sorted(COLOURS.items(), key=lambda item: -runs[-1][item[0]]):
        points = " ".join(f"{x(count):.1f},{y(costs[mode]):.1f}" for count, costs in zip(COUNTS, runs))
        label = max(label + 15, y(runs[-1][mode]) - 4)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2.5"/>')
        parts.append(f'<text x="{RIGHT + 8}" y="{label:.1f}" fill="{colour}">{mode}</text>')
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    adapters, runs = zip(*(measure(sys.argv[1], count) for count in COUNTS))
    print(plot(adapters[0], list(runs)))
