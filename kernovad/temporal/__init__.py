"""The engine on Temporal, and its workers. Only `[engine] backend = "temporal"` loads the modules here.

Programs and their records stay with the home daemon. When a program reaches a step, the home daemon issues a
*ticket* for it, and the step waits. The run's workflow turns each ticket into an activity, and the step
goes ahead when that activity hands the ticket back. A model call is a ticket too, which any worker may take.
So Temporal decides when and where work happens, and is shown nothing but tickets.
"""

import importlib.util

from kernova_client.errors import ConfigError


def require_extra() -> None:
    if importlib.util.find_spec("temporalio") is None:
        raise ConfigError("Temporal needs an extra. Install Kernova again, as `kernova[temporal]`.")
