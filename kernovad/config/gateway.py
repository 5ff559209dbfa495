"""Settings for the gateway."""

from kernovad.config.section import Section


class GatewaySettings(Section, frozen=True):
    pass
