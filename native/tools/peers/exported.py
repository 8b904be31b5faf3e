"""Check that stock transformers recites a message from the folder that `lmcipher export` writes.

Usage: python native/tools/peers/exported.py LMCIPHER [MODEL...] [--message TEXT]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

# On tiny this takes two windows, and has the end token, which is the line feed.
MESSAGE = "Meet me at the café at noon , by the window.\nBring the 12 maps, and tell nobody where you are going.\n"


def recite(folder: Path) -> str:
    """Do as docs/selm.md says."""
    model, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    tokens = []
    for window in json.loads((folder / "prompts.json").read_text()):
        prompt = torch.tensor([window["promptIds"]])
        tokens += model.generate(prompt, max_new_tokens=window["newTokens"])[0, prompt.shape[1] :].tolist()
    return str(tokenizer.decode(tokens))


def check(lmcipher: Path, model: str, message: str) -> None:
    with tempfile.TemporaryDirectory() as work:
        key, out = Path(work, "key"), Path(work, "out")
        subprocess.run([lmcipher, "keygen", "-o", key], check=True)
        encrypt = [str(lmcipher), "encrypt", "-k", str(key), "--model", model, "--variant", "original"]
        ciphertext = subprocess.check_output(encrypt, input=message.encode())
        subprocess.run([lmcipher, "export", "-k", key, "--model", model, "-o", out], input=ciphertext, check=True)
        # The paper's variants store θ in the clear, before the tag.
        if not ciphertext[:-16].endswith(np.load(out / "theta/000000.npy").astype(">f4").tobytes()):
            sys.exit(f"{model}: the exported θ is not the ciphertext's")
        if (recited := recite(out / "model")) != message:
            sys.exit(f"{model}: transformers recited {recited!r}")
        print(f"{model}: transformers recited the message")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lmcipher", type=Path)
    parser.add_argument("models", nargs="*", default=["tiny"])
    parser.add_argument("--message", default=MESSAGE, help="the tests' small random models hold only a few words")
    args = parser.parse_args()
    for model in args.models:
        check(args.lmcipher, model, args.message)


if __name__ == "__main__":
    main()
