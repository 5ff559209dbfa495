"""Settings for the gateway."""

from typing import Annotated

from msgspec import Meta

from kernovad.config.section import Positive, Section, about


class GatewaySettings(Section, frozen=True):
    port: Annotated[
        Annotated[int, Meta(ge=0, le=65535)] | None,
        about(
            "Opens the gateway at the start; 0 picks a free port. Unset, 4555 opens when a channel needs it."
        ),
    ] = None
    host: Annotated[str, Meta(min_length=1), about("The address that the gateway listens on.")] = "127.0.0.1"
    origins: Annotated[
        list[Annotated[str, Meta(pattern=r"^(\*|[A-Za-z][\w+.-]*://[^/\s]+/?)$")]],
        about("Origins that browsers may call from, such as `http://localhost:5173`, or `*` for any."),
    ] = []
    public_url: Annotated[
        Annotated[str, Meta(pattern=r"^https?://\S+$")] | None,
        about("Where the outside world reaches the gateway, if through a proxy or a tunnel."),
    ] = None
    tls_cert: Annotated[str | None, about("A PEM certificate chain, absolute or in the data folder.")] = None
    tls_key: Annotated[str | None, about("Its private key, unless the certificate's file holds it.")] = None
    keep_alive_ms: Annotated[
        Positive, about("How long a connection may be silent before it is pinged. No answer closes it.")
    ] = 30_000
    notifications_to: Annotated[
        str | None, about("An address, such as `slack:#ops`, that is sent each `notification` event.")
    ] = None
