from kernovad.daemon.core import Core


def wire(core: Core) -> None:
    pass
