"""Record the public surface in baseline.txt, which every later release must keep."""

import argparse
import sys
from pathlib import Path

from tests.compatibility import of_client, of_daemon, of_schemas, surface

BASELINE = Path(__file__).with_name("baseline.txt")
SCHEMAS = Path(__file__).parents[2] / "schemas"


def current():
    return surface.render(of_schemas.surface(SCHEMAS) | of_client.surface() | of_daemon.surface())


def losses(text):
    return list(surface.losses(surface.parse(BASELINE.read_text("utf-8")), surface.parse(text)))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.compatibility.baseline", description=__doc__)
    parser.add_argument("--force", action="store_true", help="even if that drops what was never released")
    force, text = parser.parse_args().force, current()
    if not force and (lost := losses(text)):
        sys.exit("\n".join([*lost, "The baseline has not been changed. Mend these, or pass --force."]))
    BASELINE.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
