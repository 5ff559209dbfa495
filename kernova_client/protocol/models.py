"""Models."""

from kernova_client.protocol.base import Input, Name


class ModelChoice(Input, kw_only=True):
    provider: Name | None = None
    model: Name | None = None


ModelRef = Name | ModelChoice
"""`"provider/model"`, or the two apart."""
