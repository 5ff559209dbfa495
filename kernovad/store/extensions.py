"""What every connection needs before it can read the schema."""

import apsw


def load_extensions(connection: apsw.Connection) -> None:
    pass
