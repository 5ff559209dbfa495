"""Where a provider is, and how to sign in to it."""

import re
from dataclasses import dataclass

from kernovad.config.section import Secret


@dataclass(frozen=True)
class Endpoint:
    provider: str
    base_url: str | None
    """None leaves the address to litellm."""
    api_key: Secret | None
    key_advice: str
    """What to do about a key that is missing or wrong."""
    direct: bool = True

    def redact(self, text: str) -> str:
        """Servers like to quote a wrong key back."""
        text = re.sub(r"(?<=://)[^/@\s]*@", "", text)
        return text.replace(self.api_key.reveal(), repr(self.api_key)) if self.api_key else text

    def __str__(self) -> str:
        return self.redact(self.base_url or self.provider)
