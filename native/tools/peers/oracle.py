"""Record what transformers computes, for the tests of shared/gpt to compare with.

Usage: python native/tools/peers/oracle.py shared/gpt/testdata [FIXTURE...]
"""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path

import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

SAMPLES = 12
PROSE = (
    "The harbour master didn't trust the new lamp; it had failed twice in 1912, and they'd "
    "lost a boat each time. So he climbed the 87 steps himself, every night, to look at it."
)
AWKWARD = [
    "",
    " ",
    "a  b   c\n\n\nd\t\te \n f  ",
    "I'M he's 'tis we'LL ''s ' s 're've",
    "x\x00\x7f\x1c\x1d\x1f\x85\xa0\u2003\u3000y \x85z",
    "naïve café e\u0301 Ⅷ ½ ٣٤ 東京タワーへ行く 🙂👍🏽 \ufffd",
    "for (i = 0; i <= 10; ++i) {\r\n    a[i] /= 3.14e-2;\r\n}",
    "<|endoftext|>",
    "a" * 67 + " " + "=" * 131 + "0" * 41,
]

QWEN_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
LLAMA3_PATTERN = QWEN_PATTERN.replace(r"|\p{N}|", r"|\p{N}{1,3}|")


def texts() -> list[str]:
    """Return awkward texts, and random joins of pieces that meet at word boundaries."""
    rng = random.Random(1)
    pieces = [" ", "  ", "\n", "\t", "'", "s", "ll", "the", "A", "7", "00", ".", "-", "é", "語", "\xa0", "🙂"]
    return [PROSE, *AWKWARD, *("".join(rng.choices(pieces, k=16)) for _ in range(60))]


def summary(tensor: torch.Tensor) -> dict[str, object]:
    """Return a tensor's norm, and its values at its largest and at some random places."""
    flat = tensor.detach().flatten()
    rng = random.Random(len(flat))
    places = [int(flat.abs().argmax()), *(rng.randrange(len(flat)) for _ in range(SAMPLES - 1))]
    return {"norm": float(flat.norm()), "at": places, "values": [float(f"{flat[i]:.7g}") for i in places]}


def record(model: PreTrainedModel, tokenizer: Tokenizer, path: Path) -> None:
    """Write token ids, and logits, loss, gradients and a greedy continuation in float64."""
    model = model.double().eval()
    # lmcipher keeps a message's bytes, and gives the tokens of U+FFFD to bytes that have none.
    tokenizer.normalizer, tokenizer.encode_special_tokens = None, True
    lacks_bytes = any(tokenizer.token_to_id(byte) is None for byte in pre_tokenizers.ByteLevel.alphabet())
    ordinary = [t.replace("\x1d", "").replace("\ufffd", "") for t in texts()] if lacks_bytes else texts()
    encoded = [{"text": t, "ids": tokenizer.encode(t).ids} for t in ordinary]
    ids = torch.tensor([tokenizer.encode(PROSE).ids[:40]])
    logits = model(ids[:, :-1]).logits[0]
    loss = torch.nn.functional.cross_entropy(logits, ids[0, 1:])
    loss.backward()
    greedy = ids[:, :4]
    for _ in range(12):
        greedy = torch.cat([greedy, model(greedy).logits[:, -1:].argmax(-1)], dim=1)
    prefix = f"{model.base_model_prefix}."
    result = {
        "encoded": encoded,
        "text": ids[0].tolist(),
        "logits": [summary(row) for row in logits],
        "loss": loss.item(),
        "gradients": {name.removeprefix(prefix): summary(p.grad) for name, p in model.named_parameters()},
        "greedy": greedy[0].tolist(),
    }
    path.write_text(json.dumps(result, separators=(",", ":")) + "\n")


def real(name: str, path: Path) -> None:
    """Record a model from the Hub."""
    record(AutoModelForCausalLM.from_pretrained(name), Tokenizer.from_pretrained(name), path.with_suffix(".json"))


def small(folder: Path, tokenizer: Tokenizer, dtype: torch.dtype, shard: str, **options: object) -> None:
    """Save a small random model with the given options, and record it as saved."""
    torch.manual_seed(1)
    options = {"vocab_size": tokenizer.get_vocab_size(), "bos_token_id": 0, "eos_token_id": 0} | options
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(**options))
    for p in model.parameters():
        p.data += 0.3 * torch.randn_like(p)
    model.to(dtype).save_pretrained(folder, max_shard_size=shard)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    (folder / "generation_config.json").unlink()
    record(AutoModelForCausalLM.from_pretrained(folder), tokenizer, folder.with_suffix(".json"))


def gpt2_like(folder: Path, dtype: torch.dtype, shard: str = "1GB", **options: object) -> None:
    """Save and record a small model of GPT-2's architecture."""
    tokenizer = AutoTokenizer.from_pretrained("openai-community/gpt2").train_new_from_iterator(texts(), vocab_size=330)
    sizes = {"model_type": "gpt2", "n_positions": 48, "n_embd": 18, "n_layer": 2, "n_head": 3}
    small(folder, tokenizer.backend_tokenizer, dtype, shard, **sizes, **options)


def llama_like(folder: Path, dtype: torch.dtype, model_type: str, **options: object) -> None:
    """Save and record a small model of Llama's family, with its kind of tokenizer."""
    llama = model_type == "llama"
    tokenizer = Tokenizer(models.BPE(ignore_merges=llama))
    split = pre_tokenizers.Split(Regex(LLAMA3_PATTERN if llama else QWEN_PATTERN), "isolated")
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([split, pre_tokenizers.ByteLevel(False, use_regex=False)])
    tokenizer.normalizer, tokenizer.decoder = None if llama else normalizers.NFC(), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=400, special_tokens=["<|endoftext|>"], initial_alphabet=alphabet)
    tokenizer.train_from_iterator(texts(), trainer)
    if llama:  # As in Llama 3, some words have a token that no merge makes.
        saved = json.loads(tokenizer.to_str())
        del saved["model"]["merges"][-40:]
        tokenizer = Tokenizer.from_str(json.dumps(saved))
    sizes = {"hidden_size": 24, "intermediate_size": 21, "num_hidden_layers": 2, "max_position_embeddings": 64}
    small(folder, tokenizer, dtype, "1GB", model_type=model_type, **sizes, **options)


LLAMA3_SCALING = {
    "factor": 4.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
FIXTURES: dict[str, Callable[[Path], None]] = {
    "gpt2": lambda path: real("openai-community/gpt2", path),
    "smollm2": lambda path: real("HuggingFaceTB/SmolLM2-135M", path),
    "usual": lambda path: gpt2_like(path, torch.float32),
    "unusual": lambda path: gpt2_like(
        path,
        torch.bfloat16,
        "20KB",
        vocab_size=333,
        activation_function="gelu",
        tie_word_embeddings=False,
        scale_attn_by_inverse_layer_idx=True,
        n_inner=21,
    ),
    "relu": lambda path: gpt2_like(
        path, torch.float16, activation_function="relu", scale_attn_weights=False, layer_norm_epsilon=1e-2
    ),
    "llama": lambda path: llama_like(
        path,
        torch.bfloat16,
        "llama",
        num_attention_heads=2,
        attention_bias=True,
        mlp_bias=True,
        rope_parameters={"rope_type": "llama3", "rope_theta": 100.0, **LLAMA3_SCALING},
    ),
    "qwen2": lambda path: llama_like(
        path,
        torch.float16,
        "qwen2",
        num_attention_heads=6,
        num_key_value_heads=2,
        tie_word_embeddings=True,
        rope_parameters={"rope_type": "linear", "rope_theta": 1000.0, "factor": 2.0},
    ),
    "qwen3": lambda path: llama_like(
        path,
        torch.bfloat16,
        "qwen3",
        vocab_size=410,
        num_attention_heads=4,
        num_key_value_heads=2,
        head_dim=10,
        tie_word_embeddings=True,
    ),
}


def main() -> None:
    """Write the fixtures that are named, or all."""
    for name in sys.argv[2:] or FIXTURES:
        FIXTURES[name](Path(sys.argv[1]) / name)


if __name__ == "__main__":
    main()
