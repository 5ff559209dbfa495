"""Settings for memory and documents."""

from kernovad.config.section import Section


class MemorySettings(Section, frozen=True):
    pass


class RagSettings(Section, frozen=True):
    pass
