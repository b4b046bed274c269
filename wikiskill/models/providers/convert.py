"""Turn a SmolLM2 or SmolLM3 checkpoint (safetensors) into one GGUF file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float32]

# Four-bit weights cost a tiny model most of its ability and save it little time.
FOUR_BIT_FROM_BYTES = 2_000_000_000

PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}

# SmolLM3's own template thinks by default, and inserts the date, so that replies vary by the day.
# An empty thought is how this model is told to answer at once.
SMOLLM3_TEMPLATE = (
    "{% for message in messages %}"
    "{{ '<|im_start|>' + message['role'] + '\\n' + message['content'] + '<|im_end|>\\n' }}"
    "{% endfor %}"
    "{% if add_generation_prompt %}"
    "{{ '<|im_start|>assistant\\n<think>\\n\\n</think>\\n' }}"
    "{% endif %}"
)


def convert(checkpoint: Path, target: Path) -> None:
    config = _json(checkpoint / "config.json")
    shards = sorted(checkpoint.glob("*.safetensors"))
    large = sum(shard.stat().st_size for shard in shards) > FOUR_BIT_FROM_BYTES
    eight_bit = gguf.GGMLQuantizationType.Q8_0
    matrix_type = gguf.GGMLQuantizationType.Q4_0 if large else eight_bit
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

    partial = target.with_suffix(".partial")
    # Finished tensors wait in a temporary file, so only one is in memory at a time.
    writer = gguf.GGUFWriter(partial, config["model_type"], use_temp_file=True)
    _describe_network(writer, config)
    _describe_tokenizer(writer, checkpoint, config)
    for name, weights in (tensor for shard in shards for tensor in _tensors(shard)):
        if count := heads.get(name.split(".")[-2]):
            weights = _interleave_rotary_pairs(weights, count)
        new_name = names.get_name(name, try_suffixes=(".weight",)) or name
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            kind = eight_bit if "embed" in name else matrix_type
            writer.add_tensor(new_name, gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    partial.replace(target)


def _json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _tensors(shard: Path) -> Iterator[tuple[str, Weights]]:
    """Read safetensors directly, because its NumPy loader has no bfloat16."""
    with shard.open("rb") as file:
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(header_size))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            file.seek(8 + header_size + start)
            raw = file.read(end - start)
            if entry["dtype"] == "BF16":
                bits = np.left_shift(np.frombuffer(raw, "<u2"), 16, dtype=np.uint32)
                values = bits.view(np.float32)
            else:
                width = {"F16": "<f2", "F32": "<f4"}[entry["dtype"]]
                values = np.frombuffer(raw, width).astype(np.float32)
            yield name, values.reshape(entry["shape"])


def _interleave_rotary_pairs(weights: Weights, heads: int) -> Weights:
    """The checkpoint stores each head as two halves; llama.cpp wants neighbouring pairs."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _describe_tokenizer(writer: gguf.GGUFWriter, checkpoint: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(checkpoint / "tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    types = dict.fromkeys(vocabulary, gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        token = added["content"]
        vocabulary[token] = added["id"]
        if added["special"]:
            types[token] = gguf.TokenType.CONTROL
        else:
            types.setdefault(token, gguf.TokenType.USER_DEFINED)
    tokens = sorted(vocabulary, key=vocabulary.get)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(tokens)
    writer.add_token_types([types[token] for token in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if config["model_type"] == "smollm3":
        writer.add_chat_template(SMOLLM3_TEMPLATE)
    else:
        writer.add_chat_template(_json(checkpoint / "tokenizer_config.json")["chat_template"])
