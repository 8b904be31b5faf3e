"""A language model in NumPy, with the ID and the order of tensors that docs/format.md gives it."""

import hashlib
import json
import math
import re
import struct
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import safetensors

Array: TypeAlias = np.ndarray
Weights: TypeAlias = dict[str, Array]
Cache: TypeAlias = dict[int, tuple[Array, Array]]  # each block's keys and values so far

ACTIVATIONS = {"gelu_new": 0, "gelu_fast": 0, "gelu_pytorch_tanh": 0, "gelu": 1, "relu": 2, "silu": 3, "swish": 3}


def read_weights(folder: Path) -> Weights:
    weights = {}
    for file in folder.glob("model*.safetensors"):
        for name, tensor in safetensors.deserialize(file.read_bytes()):
            if tensor["dtype"] == "BF16":
                values = (np.frombuffer(tensor["data"], "<u2").astype("<u4") << 16).view("<f4")
            elif tensor["dtype"] in ("F16", "F32"):
                values = np.frombuffer(tensor["data"], "<f2" if tensor["dtype"] == "F16" else "<f4")
            else:
                continue  # an attention mask
            weights[re.sub(r"^(transformer|model)\.", "", name)] = np.asarray(values, "<f4").reshape(tensor["shape"])
    return weights


class Vocabulary:
    """Each token's bytes, and the merges as (left, right, result) ids."""

    def __init__(self, folder: Path, size: int) -> None:
        if (folder / "vocab.json").exists() and (folder / "merges.txt").exists():
            ids = json.loads((folder / "vocab.json").read_bytes())
            lines = (folder / "merges.txt").read_text("utf-8").split("\n")
            merges = [line for line in lines if line and not line.startswith("#version")]
        else:
            bpe = json.loads((folder / "tokenizer.json").read_bytes())["model"]
            ids, merges = bpe["vocab"], bpe["merges"]
        visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
        others = [b for b in range(256) if b not in visible]
        alphabet = {chr(b): b for b in visible} | {chr(256 + i): b for i, b in enumerate(others)}
        self.pieces = [b""] * size
        for text, token in ids.items():
            if token < size and all(c in alphabet for c in text):
                self.pieces[token] = bytes(alphabet[c] for c in text)
        pairs = (merge.split(" ") if isinstance(merge, str) else merge for merge in merges)
        self.merges = [(ids[left], ids[right], ids[left + right]) for left, right in pairs]
        self.add_missing_bytes()

    def add_missing_bytes(self) -> None:
        missing = sorted({bytes([b]) for b in range(256)} - set(self.pieces))
        made = sorted({result for _, _, result in self.merges})
        unmade = sorted({t for t, piece in enumerate(self.pieces) if len(piece) != 1} - set(made))
        odd = [t for t in made if b"\xef\xbf\xbd" in self.pieces[t] or b"\r\r" in self.pieces[t]]
        changed = dict(zip(dict.fromkeys(odd + unmade + made[::-1]), missing, strict=False))
        self.pieces = [changed.get(token, piece) for token, piece in enumerate(self.pieces)]
        self.merges = [merge for merge in self.merges if changed.keys().isdisjoint(merge)]

    def encode_uuid(self, uuid: str) -> list[int]:
        ranks = {(left, right): (rank, result) for rank, (left, right, result) in enumerate(self.merges)}
        tokens = []
        for run in re.findall(rb"[a-f]+|[0-9]+|-", uuid.encode()):
            ids = [self.pieces.index(bytes([b])) for b in run]
            while found := [(ranks[p], i) for i, p in enumerate(zip(ids, ids[1:], strict=False)) if p in ranks]:
                (_, result), i = min(found)
                ids[i : i + 2] = [result]
            tokens += ids
        return tokens


class Model(ABC):
    """What the two families share. A subclass sets the annotated fields, and then calls __init__."""

    context: int
    activation: int
    epsilon: float
    embedding: str
    final_norm: str

    def __init__(self, folder: Path, config: dict[str, Any], order: list[str], bos: int | None, tied: bool) -> None:
        """Reads the files. order names the layers, whose weights and biases make up the backbone."""
        stored = read_weights(folder)
        if self.embedding not in stored:
            stored[self.embedding] = stored["lm_head.weight"]
        embedding = stored[self.embedding]
        self.output = stored.get("lm_head.weight", embedding)
        self.tied = config.get("tie_word_embeddings", tied) and np.array_equal(self.output, embedding)
        names = (f"{layer}.{part}" for layer in order for part in ("weight", "bias"))
        self.backbone = {name: stored[name] for name in names if name in stored}
        self.size, self.width = embedding.shape
        self.start = bos if bos is not None and 0 <= bos < self.size else 0
        self.vocabulary = Vocabulary(folder, self.size)

    def id(self) -> bytes:
        digest = hashlib.sha256(self.description())
        digest.update(b"".join(struct.pack(">I", len(piece)) + piece for piece in self.vocabulary.pieces))
        digest.update(struct.pack(">I", len(self.vocabulary.merges)))
        digest.update(b"".join(struct.pack(">II", left, right) for left, right, _ in self.vocabulary.merges))
        for tensor in [*self.backbone.values(), *([] if self.tied else [self.output])]:
            digest.update(hashlib.sha256(self.hashed_form(tensor).tobytes()).digest())
        return digest.digest()

    def hashed_form(self, tensor: Array) -> Array:
        return tensor

    @abstractmethod
    def description(self) -> bytes:
        """Items 1 and 2 of the ID."""

    @abstractmethod
    def hidden(self, w: Weights, cache: Cache, token: int, position: int) -> Array:
        """Feeds one token, and returns u: the last hidden state, normalised but without the gain and bias."""

    def logits(self, w: Weights, u: Array) -> Array:
        return self.output @ affine(w, self.final_norm, u)

    def activate(self, x: Array) -> Array:
        if self.activation == 0:
            return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
        if self.activation == 1:
            return x / 2 * (1 + np.array([math.erf(v / math.sqrt(2)) for v in x], "f4"))
        return np.maximum(x, 0) if self.activation == 2 else x / 2 * (1 + np.tanh(x / 2))


def affine(w: Weights, layer: str, x: Array) -> Array:
    return x * w[f"{layer}.weight"] + w.get(f"{layer}.bias", 0)


def attend(cache: Cache, block: int, q: Array, k: Array, v: Array) -> Array:
    """Attention for one position. q, which is already scaled, k and v have a row for each head."""
    k, v = k[:, None], v[:, None]
    if block in cache:
        k, v = (np.concatenate(both, axis=1) for both in zip(cache[block], (k, v), strict=True))
    cache[block] = k, v
    scores = q.reshape(len(k), -1, q.shape[1]) @ k.transpose(0, 2, 1)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return (weights / weights.sum(-1, keepdims=True) @ v).ravel()


class GPT2(Model):
    embedding, final_norm = "wte.weight", "ln_f"

    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self.context = config.get("max_position_embeddings", config.get("n_positions", 1024))
        self.layers = config.get("num_hidden_layers", config.get("n_layer", 12))
        self.heads = config.get("num_attention_heads", config.get("n_head", 12))
        self.activation = ACTIVATIONS[config.get("activation_function", "gelu_new")]
        self.epsilon = config.get("layer_norm_epsilon", 1e-5)
        self.by_width = config.get("scale_attn_weights", True)
        self.by_depth = config.get("scale_attn_by_inverse_layer_idx", False)
        block = ["ln_1", "attn.c_attn", "attn.c_proj", "ln_2", "mlp.c_fc", "mlp.c_proj"]
        order = ["wte", "wpe", *(f"h.{i}.{layer}" for i in range(self.layers) for layer in block), "ln_f"]
        bos = config.get("bos_token_id")
        super().__init__(folder, config, order, 50256 if bos is None else bos, tied=True)

    def description(self) -> bytes:
        sizes = self.size, self.context, self.width, self.layers, self.heads, len(self.backbone["h.0.mlp.c_fc.bias"])
        flags = self.by_width + 2 * self.by_depth + 4 * self.tied
        return b"lmcipher/1 model" + struct.pack(">9If", *sizes, self.start, flags, self.activation, self.epsilon)

    def hidden(self, w: Weights, cache: Cache, token: int, position: int) -> Array:
        def norm(x: Array) -> Array:
            return (x - x.mean()) / np.sqrt(x.var() + self.epsilon)

        def linear(layer: str, x: Array) -> Array:
            return x @ w[f"{layer}.weight"] + w[f"{layer}.bias"]

        x = w["wte.weight"][token] + w["wpe.weight"][position]
        for i in range(self.layers):
            q, k, v = linear(f"h.{i}.attn.c_attn", affine(w, f"h.{i}.ln_1", norm(x))).reshape(3, self.heads, -1)
            q = q / (math.sqrt(q.shape[1]) if self.by_width else 1) / (i + 1 if self.by_depth else 1)
            x = x + linear(f"h.{i}.attn.c_proj", attend(cache, i, q, k, v))
            inner = self.activate(linear(f"h.{i}.mlp.c_fc", affine(w, f"h.{i}.ln_2", norm(x))))
            x = x + linear(f"h.{i}.mlp.c_proj", inner)
        return norm(x)


class Llama(Model):
    """Llama, Qwen2 and Qwen3, without rotary scaling."""

    embedding, final_norm = "embed_tokens.weight", "norm"

    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        rotary = config.get("rope_scaling") or config.get("rope_parameters") or {}
        if rotary.get("rope_type", rotary.get("type", "default")) != "default":
            raise ValueError("this decryptor has no rotary scaling")
        self.base = rotary.get("rope_theta", config.get("rope_theta", 10000))
        self.context = min(config.get("max_position_embeddings", 1024), 1024)
        self.layers, self.heads = config["num_hidden_layers"], config["num_attention_heads"]
        self.activation = ACTIVATIONS[config.get("hidden_act", "silu")]
        self.epsilon = config.get("rms_norm_eps", 1e-6)
        attention = [f"self_attn.{layer}" for layer in ("q_proj", "k_proj", "v_proj", "q_norm", "k_norm", "o_proj")]
        mlp = ["mlp.gate_proj", "mlp.up_proj", "mlp.down_proj"]
        block = ["input_layernorm", *attention, "post_attention_layernorm", *mlp]
        order = ["embed_tokens", *(f"layers.{i}.{layer}" for i in range(self.layers) for layer in block), "norm"]
        bos = config.get("bos_token_id", 1 if config["model_type"] == "llama" else None)
        super().__init__(folder, config, order, bos, tied=False)
        self.head_width = len(self.backbone["layers.0.self_attn.q_proj.weight"]) // self.heads

    def description(self) -> bytes:
        w = {name.removeprefix("layers.0."): tensor for name, tensor in self.backbone.items()}
        optional = "self_attn.q_proj.bias", "self_attn.o_proj.bias", "mlp.up_proj.bias", "self_attn.q_norm.weight"
        flags = 1 + 4 * self.tied + sum(8 << i for i, name in enumerate(optional) if name in w)
        sizes = self.size, self.context, self.width, self.layers, self.heads, len(w["mlp.up_proj.weight"])
        heads = len(w["self_attn.k_proj.weight"]) // self.head_width, self.head_width
        fields = *sizes, self.start, flags, self.activation, self.epsilon, *heads, self.base, 0, 0, 0, 0
        return b"lmcipher/2 llama" + struct.pack(">9If2I5d", *fields)

    def hashed_form(self, tensor: Array) -> Array:
        halves = tensor.ravel().view("<u2")
        return tensor if halves[::2].any() else halves[1::2]

    def hidden(self, w: Weights, cache: Cache, token: int, position: int) -> Array:
        def norm(x: Array) -> Array:
            return x / np.sqrt((x * x).mean(-1, keepdims=True) + self.epsilon)

        def linear(layer: str, x: Array) -> Array:
            return w[f"{layer}.weight"] @ x + w.get(f"{layer}.bias", 0)

        def rotate(layer: str, x: Array) -> Array:
            first, second = np.split(affine(w, layer, norm(x)) if f"{layer}.weight" in w else x, 2, axis=1)
            return np.hstack([first * cos - second * sin, second * cos + first * sin])

        angles = position * self.base ** (-np.arange(0, self.head_width, 2) / self.head_width)
        cos, sin = np.cos(angles).astype("f4"), np.sin(angles).astype("f4")
        x = w[self.embedding][token]
        for i in range(self.layers):
            attention, mlp = f"layers.{i}.self_attn", f"layers.{i}.mlp"
            y = affine(w, f"layers.{i}.input_layernorm", norm(x))
            q, k, v = (linear(f"{attention}.{p}_proj", y).reshape(-1, self.head_width) for p in "qkv")
            q, k = rotate(f"{attention}.q_norm", q) / math.sqrt(self.head_width), rotate(f"{attention}.k_norm", k)
            x = x + linear(f"{attention}.o_proj", attend(cache, i, q, k, v))
            y = affine(w, f"layers.{i}.post_attention_layernorm", norm(x))
            x = x + linear(
                f"{mlp}.down_proj", self.activate(linear(f"{mlp}.gate_proj", y)) * linear(f"{mlp}.up_proj", y)
            )
        return norm(x)


def load(folder: Path) -> Model:
    config = json.loads((folder / "config.json").read_bytes())
    return Llama(folder, config) if config.get("model_type") in ("llama", "qwen2", "qwen3") else GPT2(folder, config)
