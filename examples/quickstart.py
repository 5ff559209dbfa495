"""An agent calls a function in this script. Run it with: scripts/python examples/quickstart.py"""

import asyncio

from kernova_client import Kernova

STOCK = {"lamp": 417, "chair": 52}


async def main() -> None:
    async with Kernova.create() as app:

        @app.tool(idempotent=True)
        def count_stock(product: str) -> str:
            """Look up how many of a product the warehouse has in stock."""
            print(f"count_stock({product!r})")
            count = STOCK.get(product.lower().removesuffix("s"), 0)
            return f"{count} in stock"

        app.agent("assistant", instructions="Answer in one sentence.", tools=[count_stock])
        result = await app.ask("How many lamps do we have in stock?")
        print(result.answer)


if __name__ == "__main__":
    asyncio.run(main())
