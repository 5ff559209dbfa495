"""`constitution.md`: what every agent is told before its own instructions."""

from pathlib import Path

from kernova_client.errors import ConfigError


class ConstitutionFile:
    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / "constitution.md"
        self._version: tuple[int, int, int] | None = None
        self._text = ""

    def text(self) -> str:
        """As the file is now. One that cannot be read fails the ask, since agents must not run without it."""
        try:
            status = self.path.stat()
            version = (status.st_ino, status.st_mtime_ns, status.st_size)
            if version != self._version:
                self._text, self._version = self.path.read_text("utf-8-sig").strip(), version
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError:
            raise ConfigError(f"{self.path} is not UTF-8 text. Save it as UTF-8.") from None
        except OSError as error:
            raise ConfigError(f"Cannot read {self.path}: {error.strerror}.") from None
        return self._text
