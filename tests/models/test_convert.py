import json
from pathlib import Path

import jinja2
import pytest
from conftest import write

gguf = pytest.importorskip("gguf")
np = pytest.importorskip("numpy")


@pytest.fixture
def converted():
    from wikiskill.models.providers.convert import convert

    config = {
        "model_type": "smollm3",
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "num_key_value_heads": 1,
        "max_position_embeddings": 64,
        "hidden_size": 32,
        "intermediate_size": 32,
        "rms_norm_eps": 1e-6,
        "rope_theta": 1e4,
        "bos_token_id": 2,
        "eos_token_id": 2,
    }
    added = [
        {"id": 3, "content": "<think>", "special": False},
        {"id": 2, "content": "<|im_end|>", "special": True},
    ]
    model = {"vocab": {"a": 0, "b": 1}, "merges": [["a", "b"]]}
    write("config.json", json.dumps(config))
    write("tokenizer.json", json.dumps({"model": model, "added_tokens": added}))
    entry = {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}
    header = json.dumps({"model.norm.weight": entry}).encode()
    values = np.array([0x3F80, 0xC000], "<u2").tobytes()
    Path("model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + values)
    convert(Path(), Path("model.gguf"))
    return gguf.GGUFReader("model.gguf")


def test_smollm3_keeps_its_weights_and_added_tokens(converted):
    fields = {name: field.contents() for name, field in converted.fields.items()}
    assert fields["general.architecture"] == "smollm3"
    assert fields["tokenizer.ggml.tokens"] == ["a", "b", "<|im_end|>", "<think>"]
    assert fields["tokenizer.ggml.token_type"][2:] == [
        gguf.TokenType.CONTROL,
        gguf.TokenType.USER_DEFINED,
    ]
    assert converted.tensors[0].data.tolist() == [1, -2]


def test_smollm3_gets_the_system_prompt_and_does_not_think(converted):
    template = jinja2.Template(converted.fields["tokenizer.chat_template"].contents())
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    assert template.render(messages=messages, add_generation_prompt=True) == (
        "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nHi<|im_end|>\n"
        "<|im_start|>assistant\n<think>\n\n</think>\n"
    )
