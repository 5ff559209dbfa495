import sys
from pathlib import Path

import apsw
import msgspec

from kernova_client.protocol.events import Event
from kernovad.api.openrpc import openrpc_document
from kernovad.config import Settings
from kernovad.schemas import client, commands, reference, typescript
from kernovad.store.extensions import load_extensions
from kernovad.store.migrate import migrate

_ROOT = Path(__file__).resolve().parents[2]


def _json(value: object) -> str:
    return msgspec.json.format(msgspec.json.encode(value)).decode() + "\n"


def _sql() -> str:
    connection = apsw.Connection(":memory:")
    load_extensions(connection)
    migrate(connection)
    statements = connection.execute(
        "SELECT sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT GLOB 'sqlite_*'"
    )
    header = f"-- Generated from the migrations. Format version {connection.pragma('user_version')}.\n\n"
    return header + "".join(f"{sql};\n\n" for (sql,) in statements).rstrip() + "\n"


def generated_files() -> dict[str, str]:
    settings = msgspec.json.schema(
        Settings, schema_hook=lambda _secret: {"type": "string", "writeOnly": True}
    )
    return {
        "schemas/openrpc.json": _json(openrpc_document()),
        "schemas/event.schema.json": _json(msgspec.json.schema(Event)),
        "schemas/settings.schema.json": _json(settings),
        "schemas/database.sql": _sql(),
        "kernovad/web/protocol.d.ts": typescript.declarations(openrpc_document()),
        "docs/reference/rpc.md": reference.rpc_page(openrpc_document()),
        "docs/reference/settings.md": reference.settings_page(settings),
        "docs/reference/python.md": client.python_page(),
        "docs/reference/cli.md": commands.cli_page(),
        "docs/reference/events.md": reference.events_page(),
        "docs/reference/errors.md": reference.errors_page(),
    }


def main() -> None:
    files = {_ROOT / name: text for name, text in generated_files().items()}
    stale = [path for path, text in files.items() if not path.exists() or path.read_text("utf-8") != text]
    if stale and "--check" in sys.argv:
        sys.exit(
            f"Out of date: {', '.join(path.name for path in stale)}. Run: scripts/python -m kernovad.schemas"
        )
    for path in stale:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[path], "utf-8")


main()
