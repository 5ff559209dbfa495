"""A provider's address and credentials."""

import re
from dataclasses import dataclass, field

from kernovad.config.section import Secret

# Shorter values, such as `1` or `true`, are no secrets, and would be replaced all over a message.
_MIN_SECRET_CHARS = 8


@dataclass(frozen=True)
class Endpoint:
    provider: str
    base_url: str | None
    """None leaves the address to litellm."""
    api_key: Secret | None
    key_advice: str
    """What to do about a key that is missing or wrong."""
    direct: bool = True
    """Whether it is sent Chat Completions without litellm."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    proxy: str | None = field(default=None, repr=False)

    def headers_with_key(self) -> dict[str, str]:
        bearer = {"authorization": f"Bearer {self.api_key.reveal()}"} if self.api_key else {}
        return bearer | self.headers

    def redact(self, text: str) -> str:
        """Remove credentials from a message. Servers often quote a wrong key back."""
        text = re.sub(r"(?<=://)[^/@\s]*@", "", text)
        for value in self.headers.values():
            if len(secret := value.rpartition(" ")[2]) >= _MIN_SECRET_CHARS:
                text = text.replace(secret, "<secret>")
        return text.replace(self.api_key.reveal(), repr(self.api_key)) if self.api_key else text

    def __str__(self) -> str:
        return self.redact(self.base_url or self.provider)
