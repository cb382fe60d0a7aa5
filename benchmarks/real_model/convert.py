"""Converts a SmolLM3 checkpoint to an 8-bit GGUF file, without torch.

Usage: convert.py CHECKPOINT_FOLDER OUT.gguf. It runs in the environment that setup.sh makes, not in the project's.
"""

import json
import struct
import sys
from itertools import chain
from pathlib import Path

import gguf
import numpy as np

EIGHT_BIT = gguf.GGMLQuantizationType.Q8_0


def describe_model(writer, config):
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    for key, add in {
        "num_hidden_layers": writer.add_block_count,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "max_position_embeddings": writer.add_context_length,
        "rope_theta": writer.add_rope_freq_base,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "eos_token_id": writer.add_eos_token_id,
    }.items():
        add(config[key])


def describe_tokenizer(writer, tokenizer, chat_template):
    bpe = tokenizer["model"]
    by_id = {number: token for token, number in bpe["vocab"].items()}
    by_id |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    kinds = dict.fromkeys(range(len(by_id)), gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("llama-bpe")
    writer.add_token_list([by_id[number] for number in kinds])
    writer.add_token_types(list(kinds.values()))
    writer.add_token_merges([" ".join(pair) if isinstance(pair, list) else pair for pair in bpe["merges"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat_template)


def tensors(path):
    """Each with its name, as float32. The file is the length of a JSON header, that header, then the data."""
    with path.open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        for name, entry in json.loads(file.read(length)).items():
            if name == "__metadata__":
                continue
            if entry["dtype"] != "BF16":
                sys.exit(f"{name} is {entry['dtype']}, and only BF16 can be converted")
            start, end = entry["data_offsets"]
            file.seek(8 + length + start)
            upper_halves = np.frombuffer(file.read(end - start), "<u2")  # A bfloat16 is a float32 cut in two.
            yield name, np.left_shift(upper_halves, 16, dtype=np.uint32).view(np.float32).reshape(entry["shape"])


def interleaved(weights, head_size):
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbouring rows."""
    within = np.arange(head_size).reshape(2, -1).T.ravel()
    return weights[np.concatenate([first + within for first in range(0, len(weights), head_size)])]


def main(folder, out):
    def read(name):
        return json.loads((folder / name).read_bytes())

    config, writer = read("config.json"), gguf.GGUFWriter(out, "smollm3")
    describe_model(writer, config)
    describe_tokenizer(writer, read("tokenizer.json"), (folder / "chat_template.jinja").read_text("utf-8"))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config["num_hidden_layers"])
    for name, weights in chain.from_iterable(map(tensors, sorted(folder.glob("*.safetensors")))):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = interleaved(weights, config["hidden_size"] // config["num_attention_heads"])
        target = names.get_name(name.removesuffix(".weight")) + ".weight"
        if weights.ndim == 2:
            writer.add_tensor(target, gguf.quantize(weights, EIGHT_BIT), raw_dtype=EIGHT_BIT)
        else:
            writer.add_tensor(target, weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
