"""Record in baseline.txt what this release's manual shows, which later releases must keep."""

import sys
from pathlib import Path

from tests.compatibility import of_client, of_daemon, of_schemas, surface
from tests.compatibility.documented import Manual
from tests.support.daemons import ROOT

BASELINE = Path(__file__).with_name("baseline.txt")
BREAKS = Path(__file__).with_name("breaks.txt")
SCHEMAS = ROOT / "schemas"


def current():
    return of_schemas.surface(SCHEMAS) | of_client.surface() | of_daemon.surface()


def losses(now):
    # Through the text, so that both sides are spelled alike.
    old, new = surface.parse(BASELINE.read_text("utf-8")), surface.parse(surface.render(now))
    return list(surface.losses(old, new))


def breaks():
    return [line for line in BREAKS.read_text("utf-8").splitlines() if line and not line.startswith("#")]


def unrecorded(found):
    recorded = breaks()
    return [loss for loss in found if loss not in recorded]


def main():
    now = current()
    if lost := unrecorded(losses(now)):
        sys.exit(
            "\n".join([*lost, "The baseline has not been changed. Mend these, or add them to breaks.txt."])
        )
    BASELINE.write_text(surface.render(Manual(ROOT).shown(now)), "utf-8")
    heading = BREAKS.read_text("utf-8").partition("\n\n")[0]
    BREAKS.write_text(f"{heading}\n\n", "utf-8")


if __name__ == "__main__":
    main()
