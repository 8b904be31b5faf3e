"""Turns one chunk's θ into its text, as the sections on reciting in docs/format.md say."""

import hashlib
import math
import struct
import uuid
from collections.abc import Callable, Iterator
from statistics import NormalDist

import numpy as np
from model import Array, Cache, Model, Weights

NORMAL_TABLE = np.array([round(4096 * NormalDist().inv_cdf((j + 0.5) / 4096)) / 4096 for j in range(4096)], "f4")


def mix(x: Array) -> Array:
    x = (x ^ x >> 16) * 0x85EBCA6B
    x = (x ^ x >> 13) * 0xC2B2AE35
    return x ^ x >> 16


def stream(seed: bytes, s: int) -> tuple[int, int]:
    k0, k1 = struct.unpack_from(">II", hashlib.sha256(seed + s.to_bytes(4)).digest())
    return k0, k1


def words(keys: tuple[int, int], count: int) -> Array:
    return mix(mix(np.arange(count, dtype="u4") + keys[0]) ^ keys[1])


def signs(keys: tuple[int, int], rows: int, columns: int) -> Array:
    per_row = math.ceil(columns / 32)
    bits = np.unpackbits(words(keys, rows * per_row).astype("<u4").view("u1"), bitorder="little")
    return 1 - 2 * bits.reshape(rows, 32 * per_row)[:, :columns].astype("f4")


def generate(
    model: Model, w: Weights, prompt: list[int], steps: int, bias: Callable[[int, Array], Array]
) -> Iterator[bytes]:
    """Decodes greedily, adding bias(t, u) to the logits at step t. Yields each token's bytes."""
    cache: Cache = {}
    for position, token in enumerate(prompt[:-1]):
        model.hidden(w, cache, token, position)
    token = prompt[-1]
    for t in range(steps):
        u = model.hidden(w, cache, token, len(prompt) - 1 + t)
        token = int(np.argmax(model.logits(w, u) + bias(t, u)))
        yield model.vocabulary.pieces[token]


def take(pieces: Iterator[bytes], n: int) -> bytes:
    """Joins tokens until n bytes are out, or one has no bytes."""
    text = b""
    while len(text) < n and (piece := next(pieces, b"")):
        text += piece
    return text


def sparse_gain(seed: bytes, k: int, shape: tuple[int, ...], tau: Array) -> Array:
    x = words(stream(seed, 2 + k), math.prod(shape[:-1])).astype("i8")[:, None]
    return (np.where(x % 2, -1, 1) * tau[(x // 2 + np.arange(shape[-1])) % len(tau)] / 128).astype("f4").reshape(shape)


def sealed(model: Model, seed: bytes, theta: Array, n: int, tune_all: bool, gain: int) -> bytes:
    r = (model.size - 1).bit_length()
    f = len(theta) // (2 * r if tune_all else r)
    head, tau = theta[: r * f].reshape(r, f), theta[r * f :]
    w = model.backbone
    if tune_all:
        w = {name: t + sparse_gain(seed, k, t.shape, tau) for k, (name, t) in enumerate(w.items())}
    features, offsets = signs(stream(seed, 0), f, model.width), signs(stream(seed, 1), n, f)
    token_bits = (np.arange(model.size)[:, None] >> np.arange(r) & 1).astype("f4")

    def bias(t: int, u: Array) -> Array:
        return token_bits @ (gain / math.sqrt(5 * f) * head @ (features @ u / math.sqrt(model.width) + 2 * offsets[t]))

    return take(generate(model, w, [model.start], n, bias), n)


def hadamard(x: Array) -> Array:
    """Multiplies by H, in place."""
    for level in range(len(x).bit_length() - 1):
        a, b = x.reshape(-1, 2, 1 << level).transpose(1, 0, 2)
        a[:], b[:] = a + b, a - b
    return x


def fastfood_gain(seed: bytes, k: int, shape: tuple[int, ...], theta: Array) -> Array:
    b = (math.prod(shape) - 1).bit_length()
    size = 1 << b
    x = np.zeros(size, "f4")
    x[: len(theta)] = theta[:size]
    y = np.arange(size, dtype="u4")
    for multiplier, addend in words(stream(seed, 3 + 3 * k), 6).reshape(3, 2):
        y = (y * (multiplier | 1) + addend) & (size - 1)
        y ^= y >> (b // 2 + 1)
    x = hadamard(signs(stream(seed, 2 + 3 * k), 1, size)[0] * x)[y]
    return hadamard(NORMAL_TABLE[words(stream(seed, 4 + 3 * k), size) >> 20] * x)[: math.prod(shape)].reshape(shape)


def paper(model: Model, seed: bytes, theta: Array, n: int) -> bytes:
    w = {name: t + fastfood_gain(seed, k, t.shape, theta) for k, (name, t) in enumerate(model.backbone.items())}

    def windows() -> Iterator[bytes]:
        name = uuid.UUID("134b1f74-e9b9-4e94-96c5-2dfe56bc8a31")
        while True:
            prompt = model.vocabulary.encode_uuid(str(name))
            yield from generate(model, w, prompt, model.context - 1 - len(prompt), lambda t, u: np.zeros(1, "f4"))
            name = uuid.uuid3(name, "i-like-nlp")

    return take(windows(), n)


def code_weights(seed: bytes, level: int, stored: bytes, tokens: int) -> Array:
    """Returns b for a compact chunk, with a row for each step."""
    theta = np.zeros((4 * len(stored), 32), "f4")
    for i, q in enumerate(stored):
        theta[4 * i + q // 32 % 4, q % 32] = 1 if q < 128 else -1
    scale = 2 ** (level / 16 - 2) / math.sqrt(len(stored) or 1)
    return scale * signs(stream(seed, 1), tokens, 32) * (signs(stream(seed, 0), len(theta), tokens).T @ theta)


def compact(model: Model, seed: bytes, level: int, stored: bytes, tokens: int, limit: int) -> bytes:
    codes, b = signs((0, 0), model.size, 32), code_weights(seed, level, stored, tokens)
    return take(generate(model, model.backbone, [model.start], tokens, lambda t, u: codes @ b[t]), limit)
