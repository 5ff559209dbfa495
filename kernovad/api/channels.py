import asyncio
import contextlib

from msgspec import structs

from kernova_client.errors import Conflict, Forbidden, InvalidParams, NotFound
from kernova_client.protocol import channels as rpc
from kernova_client.protocol.base import Defined, Done, Listing, Page, Remove
from kernova_client.protocol.messages import Attachment
from kernovad import attachments
from kernovad.agents.review.schemas import require_schema
from kernovad.api.caller import Caller, serves
from kernovad.channels import Hub, catalog, pairing
from kernovad.channels.adapter import IncomingMessage
from kernovad.channels.catalog import CHANNELS, SUBSCRIBERS
from kernovad.channels.commands import Commands, CommandSender, parse_command
from kernovad.channels.inbound import without_failures
from kernovad.channels.outbound import receipt
from kernovad.channels.programs import MESSAGE, Received
from kernovad.engine import Engine, RunOptions, runs, start
from kernovad.handlers import Handler, Peers
from kernovad.kinds.send import SEND, Outgoing
from kernovad.store import Store, Tx, load


class ChannelApi:
    def __init__(self, store: Store, engine: Engine, peers: Peers, hub: Hub, commands: Commands) -> None:
        self._commands = commands
        self._store = store
        self._engine = engine
        self._peers = peers
        self._hub = hub

    @serves(rpc.DEFINE)
    async def define(self, caller: Caller, params: rpc.DefineChannel) -> Defined:
        require_schema(params.request.output if params.request else None)

        async def connect_and_store() -> Defined:
            async with self._hub.changing:
                connection = await self._hub.prepare(params, caller.app, caller.owner)
                defined = await caller.write(
                    lambda tx: catalog.define(tx, connection.channel, connection.secrets)
                )
                # A repeated key stores nothing, and the channel may have been changed since its first use.
                if catalog.is_stored(self._store.reader, connection.channel, connection.secrets):
                    await self._hub.install(connection)
                return defined

        # Shielded, so that the adapter is swapped even if the caller disconnects just after the commit.
        defined = await asyncio.shield(connect_and_store())
        if params.type == "custom":
            self._peers.offer(caller.peer, Handler(caller.app, CHANNELS.kind, params.name))
        return defined

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.ChannelStatus]:
        page = await self._store.read(lambda db: CHANNELS.page(db, params))
        return Page([self._hub.status(channel) for channel in page.items], page.next_cursor)

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        async with self._hub.changing:
            catalog.refuse_if_declared(self._store.reader, params.name)
            await caller.write(
                lambda tx: CHANNELS.remove(tx, caller.app, params.name, only_there=caller.chose_app)
            )
        return Done()

    @serves(rpc.SUBSCRIBE)
    async def subscribe(self, caller: Caller, params: rpc.SubscribeToMessages) -> Defined:
        defined = await caller.write(
            lambda tx: SUBSCRIBERS.define(
                tx, caller.app, params.channel, catalog.Subscriber(params.channel, params.idempotent)
            )
        )
        self._peers.offer(caller.peer, Handler(caller.app, SUBSCRIBERS.kind, params.channel))
        return defined

    @serves(rpc.UNSUBSCRIBE)
    async def unsubscribe(self, caller: Caller, params: rpc.SubscribeToMessages) -> Done:
        await caller.write(
            lambda tx: SUBSCRIBERS.remove(tx, caller.app, params.channel, only_there=caller.chose_app)
        )
        return Done()

    @serves(rpc.RECEIVE)
    async def receive(self, caller: Caller, params: rpc.ReceiveMessage) -> rpc.Acceptance:
        identity = caller.peer.identity
        identity.require_handler(CHANNELS.kind, params.channel)
        connection = self._hub.connection(params.channel)
        if identity.app not in (None, connection.channel.app):
            raise Forbidden(f"This token is for the app `{identity.app}`, and this channel is another's.")
        if connection.channel.type != "custom":
            raise Conflict(f"The channel `{params.channel}` gets its messages from its own service.")
        incoming = IncomingMessage(
            id=params.id,
            sender=params.sender,
            content=params.content,
            conversation=params.conversation,
            room=params.room,
            reply_to=params.reply_to,
            route={"conversation": params.conversation} if params.conversation else {},
            metadata=params.metadata,
            attachments=params.attachments,
        )
        return await connection.adapter.accept(incoming)

    @serves(rpc.COMMAND)
    async def command(self, caller: Caller, params: rpc.RunCommand) -> rpc.CommandReply:
        command = parse_command(params.text)
        if command is None:
            return rpc.CommandReply(None)
        sender = CommandSender(caller.owner, params.thread_id, "admin", may_decide=True)
        return await caller.write(lambda tx: rpc.CommandReply(self._commands.run(tx, sender, command)))

    @serves(rpc.PAIR)
    async def pair(self, caller: Caller, params: rpc.Pair) -> rpc.ChannelSender:
        return await caller.write(lambda tx: pairing.pair(tx, params.code, params.owner))

    @serves(rpc.UNPAIR)
    async def unpair(self, caller: Caller, params: rpc.Unpair) -> Done:
        await caller.write(lambda tx: pairing.unpair(tx, params.address))
        return Done()

    @serves(rpc.SENDERS)
    async def senders(self, caller: Caller, params: Listing) -> Page[rpc.ChannelSender]:
        return await self._store.read(lambda db: pairing.senders(db, params))

    @serves(rpc.SEND)
    async def send(self, caller: Caller, params: rpc.SendMessage) -> rpc.DeliveryReceipt:
        if ":" not in params.address:
            raise InvalidParams(
                "Write the address as `channel:recipient`, such as `slack:#ops`.", field="address"
            )

        def begin(tx: Tx, options: RunOptions) -> str:
            return _start(
                tx, Outgoing(params.address, params.content, params.subject), params.attachments, options
            )

        return await self._receipt(await caller.start(SEND.kind, begin), params.wait_ms)

    @serves(rpc.REPLY)
    async def reply(self, caller: Caller, params: rpc.ReplyToMessage) -> rpc.DeliveryReceipt:
        def begin(tx: Tx, options: RunOptions) -> str:
            handling = runs.get(tx, params.message_id)
            if (
                handling is None
                or handling.kind != MESSAGE.kind
                or caller.scope not in (None, handling.owner)
            ):
                raise NotFound(
                    f"There is no message `{params.message_id}`. Pass the `id` of one that came in."
                )
            content = without_failures(tx, handling, params.content)
            return _start(
                tx,
                load(handling.input, Received).answer(content, params.subject),
                params.attachments,
                options,
            )

        return await self._receipt(await caller.start(SEND.kind, begin), params.wait_ms)

    async def _receipt(self, run_id: str, wait_ms: int) -> rpc.DeliveryReceipt:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(wait_ms / 1000):
                await self._engine.wait(run_id)
        return receipt(runs.require(self._store.reader, run_id))


def _start(tx: Tx, outgoing: Outgoing, files: list[Attachment], options: RunOptions) -> str:
    channel = catalog.require(tx, outgoing.address.partition(":")[0])
    outgoing = structs.replace(outgoing, attachments=attachments.store(tx, options.owner, files))
    run_id = start(tx, SEND, outgoing, structs.replace(options, name=channel.name))
    attachments.keep(tx, options.owner, outgoing.attachments, run_id=run_id)
    return run_id
