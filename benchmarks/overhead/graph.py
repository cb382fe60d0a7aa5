"""LangGraph with its SQLite checkpointer. Usage: graph.py URL CONCURRENCY REQUESTS.jsonl

The calls fan out with `Send`, a batch to a thread, so that no state grows with the task. That takes about half the CPU
of a thread for each call.
"""

import asyncio
import json
import operator
import sys
from pathlib import Path
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Send

BATCH = 1024


class State(TypedDict):
    requests: list[bytes]
    replies: Annotated[list[Any], operator.add]


async def main(url: str, concurrency: int, lines: list[bytes]) -> None:
    if lines:
        from openai import AsyncOpenAI

        client = AsyncOpenAI(base_url=url, api_key="none")

    async def call(line: bytes) -> dict[str, Any]:
        completion = await client.chat.completions.create(**json.loads(line))
        return {"replies": [json.loads(completion.choices[0].message.content)]}

    builder = StateGraph(State).add_node(call)
    builder.add_conditional_edges(START, lambda state: [Send("call", line) for line in state["requests"]])
    async with AsyncSqliteSaver.from_conn_string("checkpoints.db") as saver:
        graph = builder.compile(checkpointer=saver)
        for start in range(0, len(lines), BATCH):
            config = {"configurable": {"thread_id": str(start)}, "max_concurrency": concurrency}
            await graph.ainvoke({"requests": lines[start : start + BATCH]}, config)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), Path(sys.argv[3]).read_bytes().splitlines()))
