"""The HTTP API: `uvicorn web:api --workers 2`. Any worker can answer any request, since none holds a run's state."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import support
from fastapi import Depends, FastAPI, Header, HTTPException, Request
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from pydantic import BaseModel, Field

from kernova_client import AgentEvent, Approval, Kernova, KernovaError
from kernova_client.protocol.agent_events import ErrorEvent, InterruptEvent, TextEvent

THREAD = "support"
STATUS_OF = {
    "not_found": 404,
    "conflict": 409,
    "invalid_params": 422,
    "rate_limited": 429,
    "daemon_unavailable": 503,
}


class User(NamedTuple):
    tenant: str
    name: str
    is_staff: bool = False

    @property
    def owner(self) -> str:
        return f"{self.tenant}/{self.name}"


# These stand in for your own sign-in.
USERS = {
    "acme-ann": User("acme", "ann"),
    "acme-bob": User("acme", "bob"),
    "acme-staff": User("acme", "finance", is_staff=True),
    "globex-ann": User("globex", "ann"),
    "globex-staff": User("globex", "finance", is_staff=True),
}


@contextlib.asynccontextmanager
async def lifespan(api: FastAPI) -> AsyncIterator[None]:
    # One name makes the workers one app, whose work they share.
    async with Kernova.create(name="support") as app:
        support.define(app)
        await app.ready()
        api.state.kernova = app
        yield


api = FastAPI(lifespan=lifespan)


def kernova(request: Request) -> Kernova:
    app: Kernova = request.app.state.kernova
    return app


def user(authorization: Annotated[str, Header()] = "") -> User:
    if found := USERS.get(authorization.removeprefix("Bearer ")):
        return found
    raise HTTPException(401)


def staff(who: Annotated[User, Depends(user)]) -> User:
    if not who.is_staff:
        raise HTTPException(403)
    return who


App = Annotated[Kernova, Depends(kernova)]
Customer = Annotated[User, Depends(user)]
Staff = Annotated[User, Depends(staff)]


@api.exception_handler(KernovaError)
def refuse(_request: Request, error: KernovaError) -> JSONResponse:
    if error.code not in STATUS_OF:
        raise error
    return JSONResponse({"detail": error.message}, STATUS_OF[error.code])


@api.get("/")
def page() -> FileResponse:
    return FileResponse(Path(__file__).with_name("index.html"))


class Question(BaseModel):
    text: str
    key: str | None = None
    """A request that is sent again with the same key joins the first one's run."""


@api.post("/messages")
async def send(question: Question, app: App, who: Customer) -> dict[str, str]:
    handle = await app.submit(
        question.text, agent="support", owner=who.owner, thread_id=THREAD, key=question.key
    )
    return {"run": handle.run_id}


@api.get("/messages")
async def history(app: App, who: Customer) -> dict[str, Any]:
    """What a page needs after a reload: the turns that have ended, and the runs to follow again."""
    messages = await app.thread(THREAD, who.owner).messages()
    recent = await app.get_kernel().runs.list(owner=who.owner, thread_id=THREAD)
    said = [each for each in messages if each.content and each.role != "tool"]
    return {
        "messages": [
            {"role": each.role, "text": each.content}
            for each in said
            if each.role == "user" or not each.status
        ],
        "running": [run.run_id for run in reversed(recent.items) if run.ended_at is None],
    }


@api.get("/runs/{run_id}/events")
async def events(
    run_id: str, app: App, who: Customer, last_event_id: Annotated[int, Header(ge=0, lt=2**53)] = 0
) -> StreamingResponse:
    """Server-sent events. Leaving cancels nothing, and `Last-Event-ID` goes on from where a reader left."""
    await app.get_kernel().runs.get(run_id, owner=who.owner)

    async def lines() -> AsyncIterator[bytes]:
        async with contextlib.aclosing(
            app.get_run(run_id, owner=who.owner).events(after=last_event_id)
        ) as feed:
            async for event in feed:
                if shown := for_customer(event):
                    yield b"id: %d\ndata: %b\n\n" % (event.seq, msgspec.json.encode(shown))

    return StreamingResponse(lines(), media_type="text/event-stream")


def for_customer(event: AgentEvent) -> dict[str, Any] | None:
    """The feed also holds tools' arguments and results, which are not the customer's to see."""
    match event:
        case TextEvent():
            return {"type": "text", "text": event.text, "step": event.step, "offset": event.offset}
        case InterruptEvent():
            return {"type": "status", "text": "Waiting for our staff to approve this."}
        case ErrorEvent():
            return {"type": "status", "text": "Sorry, something went wrong."}
    return None


async def pending(app: Kernova, who: User) -> AsyncIterator[Approval]:
    cursor = None
    while True:
        page = await app.get_kernel().approvals.list(app=app.name, cursor=cursor)
        for approval in page.items:
            if approval.owner.partition("/")[0] == who.tenant:
                yield approval
        if (cursor := page.next_cursor) is None:
            return


@api.get("/approvals")
async def approvals(app: App, who: Staff) -> list[dict[str, Any]]:
    return [
        {"id": each.id, "customer": each.owner, "message": each.message, "arguments": each.arguments}
        async for each in pending(app, who)
    ]


class Decision(BaseModel):
    decision: Literal["approve", "deny"]
    arguments: dict[str, Any] | None = None


@api.post("/approvals/{id}", status_code=204)
async def decide(id: str, body: Decision, app: App, who: Staff) -> None:
    if id not in [each.id async for each in pending(app, who)]:
        raise HTTPException(404)
    await app.get_kernel().approvals.decide(id, body.decision, body.arguments, by=who.owner)


class Rating(BaseModel):
    stars: int = Field(ge=1, le=5)


@api.post("/ratings/{run_id}", status_code=204)
async def rate(run_id: str, rating: Rating, app: App, who: Customer) -> None:
    await app.get_run(run_id, owner=who.owner).signal("rating", rating.stars)
