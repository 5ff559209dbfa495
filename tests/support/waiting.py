import asyncio
import inspect
from datetime import UTC, datetime, timedelta

FAR_OFF = f"0 9 1 {(datetime.now(UTC) + timedelta(days=180)).month} *"
"""A cron line that is not due for months, whatever the date. `@yearly` is, to a test that jumps on 31 December."""


async def eventually(check, seconds=30):
    """Return the first true value of `check`, which may be async. The limit only bounds a failure."""
    async with asyncio.timeout(seconds):
        while True:
            value = check()
            if value := await value if inspect.isawaitable(value) else value:
                return value
            await asyncio.sleep(0.01)


async def pending_approval(app):
    async def first():
        return next(iter((await app.get_kernel().approvals.list()).items), None)

    return await eventually(first)


async def run_in_status(app, run_id, status):
    async def run():
        found = await app.get_kernel().runs.get(run_id)
        return found if found.status == status else None

    return await eventually(run)
