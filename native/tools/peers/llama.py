"""Time lmcipher beside transformers and llama.cpp on SmolLM2-135M, in one run on the same threads.

Usage: python native/tools/peers/llama.py LLAMA_CPP_BIN... [--threads N] [--cpu-time] [--jobs JOB...]

Run it in the repository's root. Each LLAMA_CPP_BIN is a folder that has llama-bench.
Each is timed twice: in float32, which is lmcipher's arithmetic, and on bfloat16
weights, which is lmcipher's storage but has it round activations to 16 bits as well.
--cpu-time counts CPU time in user mode and not the clock's, for a busy machine; use
it with --threads 1, since threads that wait for each other spin.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import gguf
import torch
from transformers import AutoModelForCausalLM, PreTrainedModel

MODEL = "HuggingFaceTB/SmolLM2-135M"
RUNS = 3
JOBS = {
    "forward": "forward over 512 tokens, all logits",
    "prompt": "forward over 512 tokens, last logits",
    "train": "forward and backward, 128 tokens",
    "decode": "decoding 32 tokens of one sequence",
    "batch": "decoding 32 tokens of 32 sequences",
}


class Programs:
    """Runs benchmark programs, and finds the seconds of one repetition of their job."""

    def __init__(self, threads: int, cpu_time: bool) -> None:
        self.threads, self.cpu_time = threads, cpu_time

    def seconds(self, command: Callable[[int], list[str]], reported: Callable[[str], float]) -> float:
        """Take the command for a number of repetitions, and a reader of the time that it prints."""
        output, used = self.run(command(RUNS))
        if not self.cpu_time:
            return reported(output)
        return (used - self.run(command(1))[1]) / (RUNS - 1)  # start-up cancels out

    def run(self, command: list[str]) -> tuple[str, float]:
        """Return a command's output, and its CPU seconds."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        environment = os.environ | {name: str(self.threads) for name in ("GOMAXPROCS", "OMP_NUM_THREADS")}
        output = subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout
        return output, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def lmcipher(programs: Programs, binary: Path, job: str) -> float:
    """Time one job of BenchmarkModel."""
    return programs.seconds(
        lambda runs: [str(binary), "-test.run=^$", f"-test.bench=Model/{job}", f"-test.benchtime={runs}x"],
        lambda output: float(output.split(" ns/op")[0].split()[-1]) / 1e9,
    )


def transformers(model: PreTrainedModel, job: str, clock: Callable[[], float]) -> float:
    """Time one job in float32, after a run that is not counted."""
    text = (torch.arange(512) * 389 % model.config.vocab_size)[None]
    times = []
    for _ in range(RUNS + 1):
        start = clock()
        with torch.set_grad_enabled(job == "train"):
            if job == "train":
                model.zero_grad()
                model(text[:, :128], labels=text[:, :128], use_cache=False).loss.backward()
            elif job in ("forward", "prompt"):
                model(text, use_cache=False, logits_to_keep=int(job == "prompt"))
            else:
                first = text[0, : 32 if job == "batch" else 1, None]
                length = {"min_new_tokens": 32, "max_new_tokens": 32}
                model.generate(first, attention_mask=torch.ones_like(first), pad_token_id=0, do_sample=False, **length)
        times.append(clock() - start)
    return statistics.median(times[1:])


def write_gguf(model: PreTrainedModel, path: Path, bfloat: bool) -> None:
    """Save the model for llama.cpp's benchmarks, which need no tokenizer."""
    c, writer = model.config, gguf.GGUFWriter(path, "llama")
    writer.add_context_length(c.max_position_embeddings)
    writer.add_embedding_length(c.hidden_size)
    writer.add_block_count(c.num_hidden_layers)
    writer.add_feed_forward_length(c.intermediate_size)
    writer.add_head_count(c.num_attention_heads)
    writer.add_head_count_kv(c.num_key_value_heads)
    writer.add_layer_norm_rms_eps(c.rms_norm_eps)
    writer.add_rope_freq_base(c.rope_parameters["rope_theta"])
    writer.add_vocab_size(c.vocab_size)
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, c.num_hidden_layers)
    for name, parameter in model.named_parameters():
        values = parameter.detach()
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp pairs neighbouring channels
            values = values.reshape(-1, 2, c.head_dim // 2, c.hidden_size).transpose(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType["BF16" if bfloat and values.dim() == 2 else "F32"]
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quantize(values.numpy(), kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def llama_cpp(programs: Programs, folder: Path, model: Path, job: str) -> float | None:
    """Time one job, if llama.cpp's benchmarks have it."""
    common = ["-m", str(model), "-t", str(programs.threads), "-ngl", "0", "-fa", "1"]
    if job in ("prompt", "decode"):
        size = ["-p", "512", "-n", "0"] if job == "prompt" else ["-p", "0", "-n", "32"]
        return programs.seconds(
            lambda runs: [str(folder / "llama-bench"), *common, *size, "-r", str(runs), "-o", "json"],
            lambda output: statistics.median(json.loads(output)[0]["samples_ns"]) / 1e9,
        )
    if job == "batch":
        size = ["-c", "2048", "-kvu", "-npp", "1", "-ntg", "31", "--output-format", "jsonl"]
        return programs.seconds(
            lambda runs: [str(folder / "llama-batched-bench"), *common, *size, "-npl", ",".join(["32"] * runs)],
            lambda output: statistics.median(json.loads(x)["t"] for x in output.splitlines() if x.startswith("{")),
        )
    return None


def main() -> None:
    """Print a table of seconds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama_cpp_bin", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--cpu-time", action="store_true")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32).eval()
    programs = Programs(args.threads, args.cpu_time)
    with tempfile.TemporaryDirectory() as work:
        binary, files = Path(work, "gpt.test"), [Path(work, "f32.gguf"), Path(work, "bf16.gguf")]
        subprocess.run(["go", "test", "-c", "-tags", "gpt2", "-o", binary, "./shared/gpt"], check=True)
        for file in files:
            write_gguf(model, file, bfloat=file.stem == "bf16")
        builds = [(folder, file) for folder in args.llama_cpp_bin for file in files]
        columns = ["Job", "lmcipher", "transformers", *(f"{folder}, {file.stem}" for folder, file in builds)]
        print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
        for job in args.jobs:
            ours = lmcipher(programs, binary, job)
            peers = [
                transformers(model, job, (lambda: os.times().user) if args.cpu_time else time.perf_counter),
                *(llama_cpp(programs, folder, file, job) for folder, file in builds),
            ]
            cells = [f"{seconds:.3f} s ({seconds / ours:.2f}x)" if seconds else "" for seconds in peers]
            print(f"| {JOBS[job]} | {ours:.3f} s | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
