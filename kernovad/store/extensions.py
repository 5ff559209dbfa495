"""What every connection needs beyond SQLite itself."""

import importlib.util
from pathlib import Path

import apsw


def load_extensions(connection: apsw.Connection) -> None:
    # Found, not imported: importing sqlite_vec loads numpy, which an idle daemon does without.
    package = importlib.util.find_spec("sqlite_vec")
    assert package and package.origin
    connection.enable_load_extension(True)
    connection.load_extension(str(Path(package.origin).with_name("vec0")))
    connection.enable_load_extension(False)
    # SQLite's own `lower` knows only ASCII.
    connection.create_scalar_function(
        "casefold", lambda *args: str(args[0]).casefold(), 1, deterministic=True
    )
