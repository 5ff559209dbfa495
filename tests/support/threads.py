import asyncio

from tests.support.waiting import eventually


async def until(thread, type="reply"):
    """The thread's next messages, through the first of this type. The limit only bounds a failure."""
    seen = []
    async with asyncio.timeout(60):
        async for message in thread.messages():
            seen.append(message)
            if message.type == type:
                break
    return seen


async def reply(thread):
    return (await until(thread))[-1].text


async def process_in_status(app, status, id=None):
    async def found():
        listed = (await app.get_kernel().processes.list()).items
        return next((each for each in listed if each.status == status and id in (None, each.id)), None)

    return await eventually(found)
