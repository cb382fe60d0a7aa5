"""An ONNX sentence embedding model, run in this process. It needs the `embeddings` extra."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import faiss
import numpy as np
import onnxruntime
import xxhash
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import LocalEntryNotFoundError, RemoteEntryNotFoundError
from numpy.typing import NDArray
from tokenizers import Padding, Tokenizer, Truncation

BATCH, MAX_TOKENS = 32, 128


class Embedder:
    def __init__(self, name: str) -> None:
        weights, tokenizer = _file(name, "onnx/model.onnx", "model.onnx"), _file(name, "tokenizer.json")
        if not weights or not tokenizer:
            raise FileNotFoundError("found no tokenizer.json with onnx/model.onnx or model.onnx under that name")
        editable = Tokenizer.from_file(tokenizer)
        editable.truncation, editable.padding = Truncation(MAX_TOKENS), Padding()
        self._tokenizer = editable.compile()
        pooling = None
        with suppress(LocalEntryNotFoundError):  # Many models have none, which a mirror or an offline hub cannot say.
            pooling = _file(name, "1_Pooling/config.json")
        self._takes_first = bool(pooling and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The coordinator has other tasks to serve.
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        # A folder or a name on the hub may hold another model tomorrow.
        self.id = f"{name}@{xxhash.xxh3_64_hexdigest(weights.read_bytes(), seed=self._takes_first)}"

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        """Each of length 1, in half-precision floats."""
        batches = (self._pooled(texts[n : n + BATCH]) for n in range(0, len(texts), BATCH))
        return [(row / np.linalg.norm(row)).astype("<f2").tobytes() for batch in batches for row in batch]

    def _pooled(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode_batch(list(texts))
        ids = np.array([item.ids for item in encoded], np.int64)
        mask = np.array([item.attention_mask for item in encoded], np.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {wanted.name: given[wanted.name] for wanted in self._session.get_inputs()})[0]
        if output.ndim == 3:  # A vector for each token.
            output = output[:, 0] if self._takes_first else (output * mask[:, :, None]).sum(axis=1)
        return np.asarray(output, np.float32)


def nearest(query: bytes, vectors: Sequence[bytes], least: float) -> list[int]:
    """The indexes of the vectors with more than that cosine similarity, best first."""
    rows = np.frombuffer(b"".join((query, *vectors)), "<f2").reshape(len(vectors) + 1, -1).astype(np.float32)
    index = faiss.IndexFlatIP(rows.shape[1])  # Exact. At a namespace's size a graph costs more to build than it saves.
    index.add(rows[1:])
    _, similarities, found = index.range_search(rows[:1], least)
    return [int(n) for n in found[np.argsort(-similarities, kind="stable")]]


def _file(name: str, *choices: str) -> Path | None:
    """What is in the hub's cache is used as it is, so that a start needs no network."""
    if (folder := Path(name).expanduser()).is_dir():
        return next((folder / choice for choice in choices if (folder / choice).is_file()), None)
    for choice in choices:
        if isinstance(cached := try_to_load_from_cache(name, choice), str):
            return Path(cached)
        if cached is None:  # Otherwise the hub has already said that there is no such file.
            with suppress(RemoteEntryNotFoundError):
                return Path(hf_hub_download(name, choice))
    return None
