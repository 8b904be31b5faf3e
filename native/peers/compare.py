"""Time lmcipher beside PyTorch and transformers on GPT-2, in one run on the same threads.

Usage: python native/peers/compare.py MESSAGE [--threads N] [--lmcipher PATH]

The first 460 bytes of MESSAGE are encrypted. Each figure is a median of five runs.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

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


def pytorch(threads: int, new_tokens: int) -> tuple[float, float]:
    """Return the seconds of a training step, and the tokens a second of cached greedy decoding."""
    # Imported late: a child process's peak memory counts from that of its parent.
    import torch
    from transformers import GPT2LMHeadModel

    torch.set_num_threads(threads)
    model = GPT2LMHeadModel.from_pretrained("openai-community/gpt2").eval()
    ids = (torch.arange(STEP_TOKENS) * 389 % model.config.vocab_size)[None]

    def step() -> None:
        model.zero_grad()
        model(ids, labels=ids, use_cache=False).loss.backward()

    def generate() -> None:
        start = torch.tensor([[model.config.bos_token_id]])
        options = {"do_sample": False, "min_new_tokens": new_tokens, "max_new_tokens": new_tokens}
        model.generate(start, attention_mask=torch.ones_like(start), pad_token_id=0, **options)

    return median_seconds(step), new_tokens / median_seconds(generate)


class Lmcipher:
    """The command-line program, with a fresh key and a message in a folder."""

    def __init__(self, path: Path, threads: int, folder: Path, message: bytes) -> None:
        self.path, self.folder = path.resolve(), folder
        self.environment = os.environ | {"GOMAXPROCS": str(threads)}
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

    def paper_step(self) -> tuple[float, str]:
        """Return the median seconds of a step of the paper's method, and its peak memory."""
        self.run("encrypt -k key --model gpt2 --variant original --trace trace -o paper message")
        clock = [json.loads(line)["seconds"] for line in (self.folder / "trace").read_text().splitlines()]
        return statistics.median(b - a for a, b in itertools.pairwise(clock)), f"{self.peak_bytes / 1e9:.2f} GB"


def main() -> None:
    """Print the comparison."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("message", type=Path)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--lmcipher", type=Path, default=Path("bin/lmcipher"))
    args = parser.parse_args()
    message = args.message.read_bytes()[:MESSAGE_BYTES]
    if len(message) < MESSAGE_BYTES:
        parser.error(f"the message must have at least {MESSAGE_BYTES} bytes")

    with tempfile.TemporaryDirectory() as folder:
        ours = Lmcipher(args.lmcipher, args.threads, Path(folder), message)
        encrypt, encrypt_peak = ours.time("encrypt -k key --model gpt2 -o sealed message")
        decrypt, decrypt_peak = ours.time("decrypt -k key sealed")
        paper, paper_peak = ours.paper_step()
        bench = json.loads(ours.run("bench --model gpt2 --json message"))
    results = {r["name"]: r for r in bench["results"]}
    step, generate = pytorch(args.threads, results["decrypt"]["tokens"])

    print(f"{args.threads} threads, {bench['kernels']} kernels")
    print(f"PyTorch step: {step:.3f} s; transformers generate: {generate:.1f} tokens/s")
    for name, seconds in [
        ("forward and backward", results["step"]["seconds"]),
        (f"encrypt, start to exit ({encrypt_peak})", encrypt),
        ("encrypt, model loaded", results["encrypt"]["seconds"]),
        (f"a step of --variant original ({paper_peak})", paper),
    ]:
        print(f"{name}: {seconds:.3f} s = {seconds / step:.2f} PyTorch steps")
    for name, rate in [
        (f"decrypt, start to exit ({decrypt_peak})", results["decrypt"]["tokens"] / decrypt),
        ("decrypt, model loaded", results["decrypt"]["tokens"] / results["decrypt"]["seconds"]),
        ("decoding one sequence", results["decode"]["tokens"] / results["decode"]["seconds"]),
    ]:
        print(f"{name}: {rate:.1f} tokens/s = {rate / generate:.2f} x generate")


if __name__ == "__main__":
    main()
