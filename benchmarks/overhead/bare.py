"""The floor: the SDK's default client, and nothing stored. Usage: bare.py URL CONCURRENCY REQUESTS.jsonl"""

import asyncio
import json
import sys
from pathlib import Path


async def main(url: str, concurrency: int, lines: list[bytes]) -> None:
    from openai import AsyncOpenAI

    client, waiting, replies = AsyncOpenAI(base_url=url, api_key="none"), iter(lines), []

    async def work() -> None:
        for line in waiting:
            completion = await client.chat.completions.create(**json.loads(line))
            replies.append(json.loads(completion.choices[0].message.content))

    async with client:
        await asyncio.gather(*(work() for _ in range(concurrency)))


if __name__ == "__main__":
    lines = Path(sys.argv[3]).read_bytes().splitlines()
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), lines) if lines else asyncio.sleep(0))
