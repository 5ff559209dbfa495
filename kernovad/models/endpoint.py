"""Where a Chat Completions server is, and how to sign in to it."""

import re
from dataclasses import dataclass

from kernovad.config.section import Secret


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: Secret | None
    key_variable: str

    @property
    def url(self) -> str:
        return f"{self.base_url.rstrip('/')}/chat/completions"

    def redact(self, text: str) -> str:
        """Servers like to quote a wrong key back."""
        text = re.sub(r"(?<=://)[^/@\s]*@", "", text)
        return text.replace(self.api_key.reveal(), repr(self.api_key)) if self.api_key else text

    def __str__(self) -> str:
        return self.redact(self.base_url)
