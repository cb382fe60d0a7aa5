"""Tasks with the real roles, for the memory to learn from and to feed."""

import msgspec

from swarm.state.document import Document
from tests.coordinator.scenario import Scenario

ACME = """# Acme Corp annual report 2023

## Results

Revenue was $4.2 million in 2023.

## Staff

Headcount was 310 in 2023.

## Offices

| Site | Floor area 2023 |
|---|---|
| Oslo | 1,200 |
| Bergen | 800 |
"""
GLOBEX = "# Globex Inc annual report 2023\n\nRevenue was $9.1 million in 2023.\n"
CHINESE = """# 星河科技股份有限公司2023年年度报告

## 经营情况

2023年营业收入为12.5亿元。

## 员工

2023年末员工总数为3200人。
"""


def finished(sources, fields=(), *, task_id="t", url=None, **settings):
    """A result and its documents, as `remember` takes them."""
    scenario = Scenario(sources, fields, **settings)
    result = msgspec.structs.replace(scenario.finish(), task_id=task_id)
    if url:
        infos = tuple(msgspec.structs.replace(info, url=url) for info in result.sources)
        result = msgspec.structs.replace(result, sources=infos)
    read = scenario.run.read.items()
    return result, {source: msgspec.json.decode(scenario.blobs[found.blob], type=Document) for source, found in read}


def audited(recalled):
    """The result of a task whose reader returns the recalled documents."""
    documents = [source.document for source in recalled.sources]
    scenario = Scenario({f"{n}.md": str(n) for n in range(len(documents))})

    def read(sent):
        if sent[0].role == "reader":
            return scenario.success(sent, msgspec.json.encode(documents[int(sent[0].about[1:]) - 1]))
        return None

    return scenario.finish(read)


def text_of(recalled):
    return "\n".join(source.document.text for source in recalled.sources)
