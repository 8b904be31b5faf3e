"""Runs decrypt.py on the test vectors that use one model, and checks the values that docs/format.md lists."""

import argparse
import hashlib
import json
import sys
from pathlib import Path

import numpy as np
import recite
from decrypt import Refused, decrypt, parse_key
from model import Model, load

SHARED = Path(__file__).resolve().parents[2] / "shared"


def check_values(tiny: Model) -> None:
    """A recital can survive a small mistake in a projection, and these values cannot."""
    seed, theta = bytes(32), np.arange(1, 101) / 100
    assert list(recite.words(recite.stream(seed, 0), 2)) == [0xC1E729, 0x57BF992F]
    assert recite.words((0, 0), 2)[1] == 0x2FEF5C8F
    shapes = [tensor.shape for tensor in tiny.backbone.values()]
    for k, *expected in (0, -0.00398438, -311.507), (22, -7.8125e-05, 1660.56), (27, -0.00546875, 40.5898):
        gains = [gain(seed, k, shapes[k], theta).flat[-1] for gain in (recite.sparse_gain, recite.fastfood_gain)]
        np.testing.assert_allclose(gains, expected, rtol=1e-4)
    bias = recite.signs((0, 0), 108, 32) @ recite.code_weights(seed, 48, bytes.fromhex("00259FFF"), 40)[33]
    assert list(bias[100:]) == [4, 0, 4, 2, -2, 0, 2, 0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="tiny", help="tiny, gpt2 or smollm2")
    parser.add_argument("folder", nargs="?", type=Path, default=SHARED / "models/tiny", help="that model's folder")
    args = parser.parse_args()
    model, passed, failed = load(args.folder), 0, 0
    if args.model == "tiny":
        check_values(model)
    for index in sorted(SHARED.glob("vectors/v*/index.json")):
        for vector in json.loads(index.read_bytes()):
            if vector["model"] != args.model:
                continue
            secret = parse_key(vector["key"]) if "key" in vector else vector["passphrase"]
            released, outcome = hashlib.sha256(), "success"
            try:
                for text in decrypt(index.with_name(vector["name"] + ".lmc").read_bytes(), secret, model):
                    released.update(text)
            except Refused as refusal:
                outcome = refusal.args[0]
            if (outcome, released.hexdigest()) == (vector["expect"], vector["released_sha256"]):
                passed += 1
            else:
                failed += 1
                print(f"{vector['name']}: got {outcome} after {released.hexdigest()}, but expected {vector}")
    print(f"{passed} vectors passed and {failed} failed")
    sys.exit(failed > 0 or passed == 0)


if __name__ == "__main__":
    main()
