#!/usr/bin/env python3
"""Holds the eclipse finder against a published table, and fails if it is worse than docs/accuracy.md says.

    tools/check_eclipses.py target/release/antumbra TABLE.csv

The table's columns say what it holds:

    solar eclipses   greatest_tt, delta_t_s, lat_deg, lon_east_deg
    lunar eclipses   greatest_tt, umbral_magnitude
    towns            date, lat_deg, lon_east_deg, height_m, second_utc, third_utc
    Jupiter          time_utc, moon, event (ingress or egress of the shadow, as seen from Earth)
"""

import argparse
import csv
import json
import math
import subprocess
import sys
from datetime import datetime, timedelta
from typing import Any

Row = dict[str, str]
Eclipse = dict[str, Any]

EARTH_RADIUS_KM = 6371.0
EARTH_DEGREES_PER_SECOND = 360 / 86164.1


def moment(text: str) -> datetime:
    return datetime.fromisoformat(text.removesuffix("Z"))


def apart(a: str, b: str) -> float:
    return abs((moment(a) - moment(b)).total_seconds())


def find(program: str, first: str, last: str, *options: str) -> list[Eclipse]:
    """The eclipses from a day before `first` to a day after `last`."""
    start, end = (moment(first) - timedelta(days=1)).date(), (moment(last) + timedelta(days=1)).date()
    command = [program, "eclipses", "--json", f"--from={start}", f"--to={end}", *options]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def matched(program: str, rows: list[Row], caster: str, receiver: str) -> list[tuple[Row, Eclipse]]:
    times = sorted(row["greatest_tt"] for row in rows)
    found = find(program, times[0], times[-1], f"--caster={caster}", f"--receiver={receiver}")
    pairs = [(row, ours) for row in rows for ours in found if apart(row["greatest_tt"], ours["greatest_tt"]) < 3600]
    print(f"{len(pairs)} of {len(rows)} found")
    return pairs


def worst_time(pairs: list[tuple[Row, Eclipse]]) -> float:
    return max(apart(row["greatest_tt"], ours["greatest_tt"]) for row, ours in pairs)


def ground_distance(row: Row, ours: Eclipse) -> float:
    """In km, once Earth is turned by the difference between the two values of Delta T."""
    our_delta_t = (moment(ours["greatest_tt"]) - moment(ours["greatest"])).total_seconds()
    turn = (float(row["delta_t_s"]) - our_delta_t) * EARTH_DEGREES_PER_SECOND

    def point(latitude: float, longitude: float) -> tuple[float, float, float]:
        north, east = math.radians(latitude), math.radians(longitude)
        return math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)

    theirs = point(float(row["lat_deg"]), float(row["lon_east_deg"]))
    return EARTH_RADIUS_KM * math.dist(theirs, point(ours["latitude_deg"], ours["longitude_deg"] + turn))


def solar(program: str, rows: list[Row]) -> bool:
    pairs = matched(program, rows, "Moon", "Earth")
    central = [pair for pair in pairs if pair[1]["latitude_deg"] is not None]
    seconds, km = worst_time(pairs), max(ground_distance(*pair) for pair in central)
    print(f"worst time {seconds:.0f} s; worst place {km:.1f} km, of {len(central)} whose axis meets Earth")
    return len(pairs) == len(rows) and seconds <= 1 and round(km) <= 7


def lunar(program: str, rows: list[Row]) -> bool:
    pairs = matched(program, rows, "Earth", "Moon")
    print(f"worst time {worst_time(pairs):.0f} s")
    return len(pairs) >= len(rows) - 1 and worst_time(pairs) <= 3


def towns(program: str, rows: list[Row]) -> bool:
    def error(row: Row) -> float:
        day = row["date"]
        (ours,) = find(program, day, day, f"--at={row['lat_deg']},{row['lon_east_deg']},{row['height_m']}")
        contacts = [(ours["total_start"], row["second_utc"]), (ours["total_end"], row["third_utc"])]
        return max(apart(own, f"{day}T{theirs}") if own else math.inf for own, theirs in contacts)

    share = sum(error(row) <= 2 for row in rows) / len(rows)
    print(f"both contacts are within 2 s in {share:.1%} of {len(rows)} towns")
    return share >= 0.95


def jupiter(program: str, rows: list[Row]) -> bool:
    def error(row: Row) -> float:
        time, key = row["time_utc"], "axis_start" if row["event"] == "ingress" else "axis_end"
        found = find(program, time, time, f"--caster={row['moon']}", "--receiver=Jupiter", "--seen-from=Earth")
        return min((apart(ours[key], time) for ours in found if ours[key]), default=math.inf)

    seconds = max(map(error, rows))
    print(f"worst time {seconds:.0f} s, of {len(rows)}")
    return seconds <= 127


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("table", type=argparse.FileType(encoding="utf-8-sig"))
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every N-th row")
    options = parser.parse_args()
    rows = list(csv.DictReader(options.table))[:: options.every]
    checks = {"umbral_magnitude": lunar, "greatest_tt": solar, "second_utc": towns, "moon": jupiter}
    check = next((check for column, check in checks.items() if rows and column in rows[0]), None)
    if check is None:
        parser.error(f"{options.table.name} is none of the four kinds of table; see --help")
    try:
        return 0 if check(options.program, rows) else 1
    except (KeyError, ValueError) as cause:
        parser.error(f"{options.table.name}: a column is missing or unreadable: {cause}")


if __name__ == "__main__":
    sys.exit(main())
