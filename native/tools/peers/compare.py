"""Time lmcipher beside PyTorch and transformers on GPT-2, in one run on the same hardware.

Usage: python native/tools/peers/compare.py [MESSAGE] [--backend NAME] [--threads N] [--lmcipher PATH]
       python native/tools/peers/compare.py --bench FILE

PyTorch runs on CUDA if lmcipher's back end is on a GPU. Both sides use seeded
weights, so nothing is downloaded, unless a MESSAGE is given: its first 460 bytes
are then also encrypted with the real GPT-2. Each figure is a median of five runs.
--bench takes lmcipher's figures from the saved output of "lmcipher bench --json".
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import torch

MESSAGE_BYTES = 460
STEP_TOKENS = 128


def median_seconds(job: Callable[[], object]) -> float:
    """Time a job, after one run that is not counted."""
    job()
    times = []
    for _ in range(5):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


class TransformersGPT2:
    """The model of transformers, with random weights."""

    def __init__(self, config: dict[str, Any], device: str) -> None:
        from transformers import GPT2Config, GPT2LMHeadModel

        self.model = GPT2LMHeadModel(GPT2Config(**config, eos_token_id=config["bos_token_id"])).to(device).eval()

    def step(self, ids: "torch.Tensor") -> None:
        """Compute the gradient of the loss on a text."""
        self.model.zero_grad()
        self.model(ids, labels=ids, use_cache=False).loss.backward()
        self.model.lm_head.weight.grad[0, 0].item()  # waits for a GPU

    def generate(self, count: int) -> None:
        """Decode greedily."""
        import torch

        start = torch.tensor([[self.model.config.bos_token_id]], device=self.model.device)
        options = {"do_sample": False, "min_new_tokens": count, "max_new_tokens": count}
        self.model.generate(start, attention_mask=torch.ones_like(start), pad_token_id=0, **options).tolist()


def pytorch(config: dict[str, Any], gpu: bool, threads: int, new_tokens: int) -> tuple[str, float, float]:
    """Return what was timed, the seconds of a training step, and the tokens a second of cached greedy decoding."""
    # Imported late: a child process's peak memory counts from that of its parent.
    import torch
    from plain_gpt2 import PlainGPT2

    torch.set_num_threads(threads)
    device = "cuda" if gpu and torch.cuda.is_available() else "cpu"
    has_transformers = importlib.util.find_spec("transformers") is not None
    model = TransformersGPT2(config, device) if has_transformers else PlainGPT2(config, device)
    ids = (torch.arange(STEP_TOKENS, device=device) * 389 % config["vocab_size"])[None]
    where = torch.cuda.get_device_name() if device == "cuda" else "the CPU"
    about = f"PyTorch {'with' if has_transformers else 'without'} transformers, on {where}"
    step = median_seconds(lambda: model.step(ids))
    return about, step, new_tokens / median_seconds(lambda: model.generate(new_tokens))


class Lmcipher:
    """The command-line program, with a fresh key and a message in a folder."""

    def __init__(self, path: Path, threads: int, folder: Path, message: bytes) -> None:
        self.path, self.folder = path.resolve(), folder
        self.environment = os.environ | {"GOMAXPROCS": str(threads), "OMP_NUM_THREADS": str(threads)}
        self.peak_bytes = 0
        (folder / "message").write_bytes(message)
        self.run("keygen -o key")

    def run(self, arguments: str) -> bytes:
        """Run a command to its end, note its peak memory, and return its output."""
        command = [str(self.path), *arguments.split()]
        with tempfile.TemporaryFile() as output:
            child = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=output)
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode != 0:
                raise subprocess.CalledProcessError(child.returncode, command)
            self.peak_bytes = usage.ru_maxrss * 1024
            output.seek(0)
            return output.read()

    def time(self, arguments: str) -> tuple[float, str]:
        """Return a command's seconds from start to exit, and its peak memory."""
        return median_seconds(lambda: self.run(arguments)), f"{self.peak_bytes / 1e9:.2f} GB"


def main() -> None:
    """Print the comparison."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("message", type=Path, nargs="?")
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--lmcipher", type=Path, default=Path("bin/lmcipher"))
    parser.add_argument("--bench", type=Path)
    args = parser.parse_args()
    if args.bench and args.message:
        parser.error("give a MESSAGE or --bench, but not both")
    message = args.message.read_bytes()[:MESSAGE_BYTES] if args.message else b""
    if args.message and len(message) < MESSAGE_BYTES:
        parser.error(f"the message must have at least {MESSAGE_BYTES} bytes")

    on = f"--backend {args.backend}"
    if args.bench:
        bench = json.loads(args.bench.read_text())
    else:
        with tempfile.TemporaryDirectory() as folder:
            ours = Lmcipher(args.lmcipher, args.threads, Path(folder), message)
            if message:
                command = f"encrypt {on} -k key --model gpt2 message"
                Path(folder, "sealed").write_bytes(ours.run(command))
                encrypt, encrypt_peak = ours.time(command)
                decrypt, decrypt_peak = ours.time(f"decrypt {on} -k key sealed")
            bench = json.loads(ours.run(f"bench {on} --json" + (" --model gpt2 message" if message else "")))
    results = {r["name"]: r for r in bench["results"]}
    new_tokens = results["decrypt" if message else "decode"]["tokens"]
    peer, step, generate = pytorch(bench["config"], bench["gpu"], args.threads, new_tokens)

    times = {r["about"]: r["seconds"] for name, r in results.items() if name in ("engine", "sparse", "fastfood")}
    rates = {results["decode"]["about"]: results["decode"]["tokens"] / results["decode"]["seconds"]}
    if message:
        times[f"encrypt, start to exit ({encrypt_peak})"] = encrypt
        rates[f"decrypt, start to exit ({decrypt_peak})"] = results["decrypt"]["tokens"] / decrypt
    print(f"lmcipher on {bench['backend']}: {bench['device']}")
    print(f"{peer}: a step takes {step:.4f} s, and generate gives {generate:.1f} tokens/s")
    for name, seconds in times.items():
        print(f"{name}: {seconds:.4f} s = {seconds / step:.2f} PyTorch steps")
    for name, rate in rates.items():
        print(f"{name}: {rate:.1f} tokens/s = {rate / generate:.2f} x generate")
    for name in ("encrypt", "decrypt"):
        about, seconds, size = (results[name][key] for key in ("about", "seconds", "bytes"))
        print(f"{about} on {bench['model']}, loaded: {seconds:.3f} s, {size / seconds:.0f} bytes/s")


if __name__ == "__main__":
    main()
