from kernova_client.errors import InvalidParams
from kernova_client.protocol import threads as rpc
from kernova_client.protocol.base import Done, Page
from kernova_client.protocol.messages import GET_ATTACHMENT, AttachmentData, GetAttachment, Message
from kernovad import attachments
from kernovad.api.caller import Caller, serves
from kernovad.api.memory import owner_scope
from kernovad.store import Store, Tx
from kernovad.threads import log, threads
from kernovad.threads.history import History
from kernovad.threads.window import Windows


class ThreadApi:
    def __init__(self, store: Store, history: History, windows: Windows) -> None:
        self._store = store
        self._history = history
        self._windows = windows
        self._followers = log.Followers(store)

    @serves(rpc.ADD_MESSAGE)
    async def add_message(self, caller: Caller, params: rpc.AddMessage) -> Done:
        if params.attachments and params.role != "user":
            raise InvalidParams("Only a user's message has attachments.", field="attachments")

        def add(tx: Tx) -> Done:
            message = Message(
                params.role,
                params.content,
                attachments=attachments.store(tx, caller.owner, params.attachments),
            )
            self._windows.slide(
                tx, self._history.add(tx, caller.owner, params.thread_id, [message]), caller.app
            )
            return Done()

        return await caller.write(add)

    @serves(rpc.GET_CONTEXT)
    async def get_context(self, caller: Caller, params: rpc.GetContext) -> rpc.ThreadContext:
        thread, state = threads.find_with_state(self._store.reader, caller.owner, params.thread_id)
        if thread is None:
            return rpc.ThreadContext(None, [])
        await self._windows.wait_for_summary(state)
        return await self._store.read(
            lambda db: self._history.next_context(db, caller.owner, params.thread_id, thread)
        )

    @serves(rpc.MESSAGES)
    async def messages(self, caller: Caller, params: rpc.ListMessages) -> Page[Message]:
        return await self._store.read(lambda db: self._history.page(db, caller.owner, params))

    @serves(rpc.FOLLOW)
    async def follow(self, caller: Caller, params: rpc.FollowThread) -> rpc.ThreadMessages:
        return rpc.ThreadMessages(await self._followers.next_messages(caller.owner, params))

    @serves(GET_ATTACHMENT)
    async def get_attachment(self, caller: Caller, params: GetAttachment) -> AttachmentData:
        return AttachmentData(
            await self._store.read(lambda db: attachments.read(db, caller.owner, params.id))
        )

    @serves(rpc.LIST)
    async def list_threads(self, caller: Caller, params: rpc.ListThreads) -> Page[rpc.ThreadInfo]:
        return await self._store.read(lambda db: threads.listed(db, owner_scope(caller), params))
