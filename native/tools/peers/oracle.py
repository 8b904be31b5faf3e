"""Record what transformers computes, for the tests of shared/gpt to compare with.

Usage: python native/tools/peers/oracle.py shared/gpt/testdata
"""

import json
import random
import sys
from pathlib import Path

import torch
from transformers import AutoTokenizer, GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerBase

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


def record(model: GPT2LMHeadModel, tokenizer: PreTrainedTokenizerBase, path: Path) -> None:
    """Write token ids, and logits, loss, gradients and a greedy continuation in float64."""
    model = model.double().eval()
    encoded = [{"text": t, "ids": tokenizer.encode(t, split_special_tokens=True)} for t in texts()]
    ids = torch.tensor([tokenizer.encode(PROSE)[:40]])
    logits = model(ids[:, :-1]).logits[0]
    loss = torch.nn.functional.cross_entropy(logits, ids[0, 1:])
    loss.backward()
    greedy = ids[:, :4]
    for _ in range(12):
        greedy = torch.cat([greedy, model(greedy).logits[:, -1:].argmax(-1)], dim=1)
    result = {
        "encoded": encoded,
        "text": ids[0].tolist(),
        "logits": [summary(row) for row in logits],
        "loss": loss.item(),
        "gradients": {name.removeprefix("transformer."): summary(p.grad) for name, p in model.named_parameters()},
        "greedy": greedy[0].tolist(),
    }
    path.write_text(json.dumps(result, separators=(",", ":")) + "\n")


def small(folder: Path, tokenizer: PreTrainedTokenizerBase, dtype: torch.dtype, shard: str, **options: object) -> None:
    """Save a small random model with the given options, and record it as saved."""
    torch.manual_seed(1)
    config = GPT2Config(n_positions=48, n_embd=18, n_layer=2, n_head=3, bos_token_id=0, eos_token_id=0, **options)
    model = GPT2LMHeadModel(config)
    for p in model.parameters():
        p.data += 0.3 * torch.randn_like(p)
    model.to(dtype).save_pretrained(folder, max_shard_size=shard)
    tokenizer.save_pretrained(folder)
    for unused in ["generation_config.json", "tokenizer_config.json"]:
        (folder / unused).unlink()
    record(model, tokenizer, folder.with_suffix(".json"))


def main() -> None:
    """Write every fixture."""
    out = Path(sys.argv[1])
    name = "openai-community/gpt2"
    tokenizer = AutoTokenizer.from_pretrained(name)
    record(GPT2LMHeadModel.from_pretrained(name), tokenizer, out / "gpt2.json")

    own = tokenizer.train_new_from_iterator(texts(), vocab_size=330)
    small(out / "usual", own, torch.float32, "1GB", vocab_size=len(own))
    unusual = {"tie_word_embeddings": False, "scale_attn_by_inverse_layer_idx": True, "n_inner": 21}
    small(out / "unusual", own, torch.bfloat16, "20KB", vocab_size=len(own) + 3, activation_function="gelu", **unusual)
    relu = {"activation_function": "relu", "scale_attn_weights": False, "layer_norm_epsilon": 1e-2}
    small(out / "relu", own, torch.float16, "1GB", vocab_size=len(own), **relu)


if __name__ == "__main__":
    main()
