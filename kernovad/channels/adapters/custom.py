"""An adapter of the user's own. It runs in a client, which calls `channel.receive` and is invoked to send."""

from kernovad.channels.adapter import Adapter, ChannelConfig


class CustomConfig(ChannelConfig):
    two_way: bool = True
    idempotent: bool = False

    @property
    def is_two_way(self) -> bool:
        return self.two_way


class Custom(Adapter[CustomConfig]):
    config_type = CustomConfig
    audience = "anyone"

    def prepare(self) -> None:
        self.idempotent = self.config.idempotent

    @property
    def default_path(self) -> None:
        return None


ADAPTER = Custom
