"""Settings: their types and defaults, and how they are read from files, the environment and flags."""

from kernovad.config.loader import CONFIG_NAME, check_shared, load_settings, public_settings
from kernovad.config.settings import Settings

__all__ = ["CONFIG_NAME", "Settings", "check_shared", "load_settings", "public_settings"]
