"""The Temporal backend, and Temporal workers. Only `[engine] backend = "temporal"` loads these modules.

Runs execute in the home daemon, the one that has the database, on the same engine as without Temporal. Only a *job*
can move: a model call, a batch of texts to embed, or a document to read. A job that leaves home is a standalone
activity, which carries nothing but the job's id. The worker that Temporal gives it to opens a WebSocket to the home
daemon, on which it gets the request and streams the answer.

No job is stored. Whatever needed one asks again after a restart, so Temporal holds nothing that could be lost.
"""

import importlib.util

from kernova_client.errors import ConfigError


def require_extra() -> None:
    if importlib.util.find_spec("temporalio") is None:
        raise ConfigError("Temporal needs its SDK. Install Kernova again with its `temporal` extra.")
