"""The engine's Temporal backend, and Temporal workers. Only `[engine] backend = "temporal"` loads these modules.

Programs and their records stay in the home daemon, the one that has the database. When a program reaches a step, the
home daemon issues a *ticket*, an opaque id for that step, and the step waits. The run's workflow fetches its
*agenda*, the list of open tickets, and schedules an activity for each. The step runs when its activity redeems the
ticket. A model call has a ticket too, which any Temporal worker may redeem. So Temporal decides when and where work
happens, and sees nothing but tickets.
"""

import importlib.util

from kernova_client.errors import ConfigError


def require_extra() -> None:
    if importlib.util.find_spec("temporalio") is None:
        raise ConfigError("Temporal needs an extra. Install Kernova again, as `kernova[temporal]`.")
