"""Search by meaning, through the real libraries and a model of three dimensions that is built here."""

import importlib
import os
import sys

import pytest

from swarm.config.memory import Memory
from swarm.memory import recall, remember
from swarm.memory.store import Store
from tests.memory.tasks import ACME, GLOBEX, finished, text_of

pytestmark = pytest.mark.anyio
MEANINGS = {"[UNK]": 0, "revenue": 1, "takings": 1, "headcount": 2, "crew": 2}
PLAIN = Memory(namespace="team")


@pytest.fixture
def build(tmp_path):
    load = importlib.import_module if os.environ.get("CI") else pytest.importorskip
    _, numpy, onnx, tokenizers = map(load, ("faiss", "numpy", "onnx", "tokenizers"))

    def model(name, meanings):
        (folder := tmp_path / name).mkdir()
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({w: n for n, w in enumerate(meanings)}, "[UNK]"))
        tokenizer.normalizer = tokenizers.normalizers.Lowercase()
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
        tokenizer.save(str(folder / "tokenizer.json"))
        graph = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
            words (int64[B, T] input_ids) => (float[B, T, 3] vectors) { vectors = Gather(table, input_ids) }""")
        table = numpy.eye(3, dtype="f4")[list(meanings.values())]
        graph.graph.initializer.append(onnx.numpy_helper.from_array(table, "table"))
        onnx.save(graph, folder / "model.onnx")
        return Memory(namespace="team", embedding_model=str(folder))

    return model


async def figures(bus, memory, question):
    text = text_of(await recall(bus, memory, question))
    return [figure for figure in ("4.2", "310", "1,200", "9.1") if figure in text]


async def test_other_words_find_a_fact_but_not_that_of_another_name_or_year(connect, build, caplog):
    memory = build("model", MEANINGS)
    async with connect() as bus:
        await remember(bus, memory, *finished({"a.md": ACME, "b.md": GLOBEX}))
        assert await figures(bus, PLAIN, "What were Acme's takings in 2023?") == []
        assert await figures(bus, memory, "What were Acme's takings in 2023?") == ["4.2"]
        assert await figures(bus, memory, "What was the crew?") == ["310"]
        assert await figures(bus, memory, "What were Acme's takings in 2019?") == []
    assert not caplog.text


async def test_entries_get_the_vectors_of_whichever_model_is_set(bus, build):
    async def models():
        return {entry.vectors and entry.vectors.model for entry in (await Store(bus, "team").entries()).values()}

    await remember(bus, PLAIN, *finished({"a.md": ACME}))
    assert await models() == {None}
    assert await figures(bus, build("first", MEANINGS), "takings") == ["4.2"]
    [first] = await models()
    assert await figures(bus, build("second", MEANINGS | {"takings": 2}), "takings") == ["310"]
    [second] = await models()
    assert first and first != second


@pytest.mark.parametrize("damaged", ["tokenizer.json", "model.onnx"])
async def test_with_a_damaged_model_text_search_still_answers(bus, build, tmp_path, caplog, damaged):
    memory = build("model", MEANINGS)
    (tmp_path / "model" / damaged).write_text("damaged")
    await remember(bus, memory, *finished({"a.md": ACME}))
    assert await figures(bus, memory, "revenue") == ["4.2"]
    assert "text search alone" in caplog.text


async def test_without_the_extra_the_warning_names_it(bus, tmp_path, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "swarm.memory.embedder", None)
    memory = Memory(namespace="team", embedding_model=str(tmp_path))
    await remember(bus, memory, *finished({"a.md": ACME}))
    assert await figures(bus, memory, "revenue") == ["4.2"]
    assert "factswarm[embeddings]" in caplog.text
