"""Retrieval by meaning, with a small sentence model run through ONNX."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from wikiskill.core.errors import RunError, missing_extra

MODEL = "Xenova/all-MiniLM-L6-v2"


class Embeddings:
    """An index that ranks documents by the cosine of their sentence vectors."""

    def __init__(self, documents: Iterable[str]) -> None:
        self._vectors = [_embed(document) for document in documents]

    def top(self, query: str, count: int) -> list[int]:
        import numpy as np

        return [int(i) for i in np.argsort(-(np.stack(self._vectors) @ _embed(query)))[:count]]


def _embed(text: str) -> Any:
    tokenizer, session = _model()
    import numpy as np

    ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    vector = session.run(None, inputs)[0][0].mean(axis=0)
    return vector / np.linalg.norm(vector)


@cache
def _model() -> tuple[Any, Any]:
    try:
        import onnxruntime
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer
    except ImportError:
        raise missing_extra("`retrieval: embeddings`", "embeddings") from None
    try:
        vocabulary, weights = (
            hf_hub_download(MODEL, f) for f in ("tokenizer.json", "onnx/model.onnx")
        )
    except Exception as error:
        raise RunError(f"Cannot download {MODEL}: {error}. Check the connection.") from None
    tokenizer = Tokenizer.from_file(vocabulary)
    tokenizer.no_padding()
    tokenizer.enable_truncation(512)
    return tokenizer, onnxruntime.InferenceSession(weights)
