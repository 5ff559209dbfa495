"""The `.env` files of a data folder and of a project."""

import io
from collections.abc import Mapping
from pathlib import Path

from kernova_client.errors import ConfigError

ENV_NAME = ".env"


def with_env_files(environ: Mapping[str, str], data_dir: Path, project: str | None = None) -> dict[str, str]:
    """A variable that is set and not empty beats the project's file, which beats the data folder's."""
    from_files = _read(data_dir / ENV_NAME) | (_read(Path(project) / ENV_NAME) if project else {})
    return {**environ, **{name: value for name, value in from_files.items() if not environ.get(name)}}


def _read(file: Path) -> dict[str, str]:
    # A virtual environment may have that name.
    if not file.is_file():
        return {}
    import dotenv.parser

    try:
        text = file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"Cannot read {file}: {error.strerror}.") from None
    for binding in dotenv.parser.parse_stream(io.StringIO(text)):
        original = binding.original.string
        if (
            binding.error
            or "\0" in original
            or (binding.key and (binding.value is None or "=" in binding.key))
        ):
            # The line may hold a key, so it is not quoted.
            line = binding.original.line + original[: len(original) - len(original.lstrip())].count("\n")
            raise ConfigError(f"Cannot read line {line} of {file}. Write it as NAME=value.")
    return {name: value for name, value in dotenv.dotenv_values(stream=io.StringIO(text)).items() if value}
