#!/usr/bin/env python3
"""Check one of lmcipher's back ends on this machine, and write a report to send with a bug.

This runs the conformance suite, the benchmarks and a comparison with PyTorch. It needs
no network, and writes nothing but the report. The exit status is 0 if every step passed.
"""

import argparse
import contextlib
import ctypes
import importlib.metadata
import importlib.util
import json
import os
import platform
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import TextIO

# "./build.sh gpu-check" packs this script beside the program and settings.json.
HERE = Path(__file__).resolve().parent
LMCIPHER = "./lmcipher"
# Kubernetes mounts NVIDIA's driver here, where the Vulkan loader does not look.
MOUNTED_DRIVER = Path("/usr/local/nvidia")

Environment = dict[str, str]


class Report:
    """Text that goes to the terminal and to a file at once, so that a run that is cut short leaves a report."""

    def __init__(self, file: TextIO, timeout: float) -> None:
        self.file, self.timeout = file, timeout
        self.outcomes: dict[str, str] = {}

    def say(self, line: str) -> None:
        """Add a line."""
        for stream in (self.file, sys.stdout):
            print(line, file=stream, flush=True)

    def run(self, title: str, command: list[str], environment: Environment, stdout: Path | None = None) -> bool:
        """Run a step, note how it ended, and say whether it passed. Its output is added, or goes to stdout."""
        self.say(f"\n== {title} ==")
        start = time.monotonic()
        with stdout.open("w") if stdout else contextlib.nullcontext(subprocess.PIPE) as output:
            child = subprocess.Popen(
                command,
                cwd=HERE,
                env=environment,
                stdout=output,
                stderr=subprocess.PIPE if stdout else subprocess.STDOUT,
                text=True,
                errors="replace",
                start_new_session=True,
            )

        def stop() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        timer = threading.Timer(self.timeout, stop)
        timer.start()
        try:
            for line in child.stdout or child.stderr or []:
                self.say(line.rstrip())
            status = child.wait()
        finally:
            timer.cancel()
            if child.returncode is None:
                stop()
        seconds = time.monotonic() - start
        outcome = "passed" if status == 0 else f"FAILED with status {status}"
        if status != 0 and seconds >= self.timeout:
            outcome = "FAILED: stopped at --timeout"
        self.outcomes[title] = f"{outcome} ({seconds:.0f} s)"
        return status == 0


def installed_version(package: str) -> str:
    """Return a Python package's version without importing it."""
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return "not installed"


def describe_machine(report: Report) -> None:
    """Add the versions that a bug report needs. The host's and the user's names are left out."""
    report.say("== machine ==")
    report.say(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    report.say(f"PyTorch {installed_version('torch')}, transformers {installed_version('transformers')}")
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name,driver_version,memory.total", "--format=csv,noheader"]
        report.say(output_of(query, dict(os.environ)))


def output_of(command: list[str], environment: Environment) -> str:
    """Return all that a short command prints."""
    done = subprocess.run(command, cwd=HERE, env=environment, capture_output=True, text=True, errors="replace")
    return (done.stdout + done.stderr).strip()


def with_libraries(environment: Environment, *folders: Path) -> Environment:
    """Return the environment with folders at the start of the library path."""
    path = [*map(str, folders), *filter(None, [environment.get("LD_LIBRARY_PATH")])]
    return environment | {"LD_LIBRARY_PATH": ":".join(path)}


def device_of(backend: str, environment: Environment) -> tuple[str, bool]:
    """Return lmcipher's line about a back end, and whether it names a real GPU."""
    line = output_of([LMCIPHER, "backends", "--backend", backend], environment)
    return line, line.startswith(backend) and " absent: " not in line and "not a GPU" not in line


def torch_environment(built_for: str) -> Environment:
    """Return an environment in which lmcipher finds the libtorch of this Python's PyTorch."""
    spec, version = importlib.util.find_spec("torch"), installed_version("torch")
    if spec is None or spec.origin is None:
        raise LookupError("this Python has no PyTorch; run check.py with one that has")
    if version.split("+")[0] != built_for:
        raise LookupError(
            f"this archive is for PyTorch {built_for}; make one with ./build.sh gpu-check torch {version}"
        )
    return with_libraries(dict(os.environ), Path(spec.origin).parent / "lib")


def webgpu_environment(report: Report, scratch: Path) -> Environment:
    """Return an environment in which Vulkan finds a real GPU, or else the closest to the machine's own."""
    missing = scratch / "loaders"
    missing.mkdir()
    for library in sorted((HERE / "loaders").glob("lib*.so.*")):
        try:
            ctypes.CDLL(library.name)
        except OSError:
            (missing / library.name).symlink_to(library)
            report.say(f"{library.name} is not installed, so the archive's is used")
    own = with_libraries(dict(os.environ), missing)
    if device_of("webgpu", own)[1]:
        return own

    # A container often has NVIDIA's libraries but not the manifests that name them.
    # The first of these is the usual Vulkan driver, and the second needs no X11.
    vulkan, egl = scratch / "vulkan.json", scratch / "egl.json"
    egl.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_nvidia.so.0"}}))
    for driver in ("libGLX_nvidia.so.0", "libEGL_nvidia.so.0"):
        entry = {"library_path": driver, "api_version": "1.3.0"}
        vulkan.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": entry}))
        named = with_libraries(own, MOUNTED_DRIVER / "lib64", MOUNTED_DRIVER / "lib") | {
            "VK_DRIVER_FILES": str(vulkan),
            "VK_ICD_FILENAMES": str(vulkan),  # the name that loaders before 1.3.207 know
            "__EGL_VENDOR_LIBRARY_FILENAMES": str(egl),
        }
        line, gpu = device_of("webgpu", named)
        report.say(f"with a manifest for {driver}: {line.splitlines()[0]}")
        if gpu:
            return named
    return own


def check(report: Report, scratch: Path, small: bool) -> None:
    """Run every step that can run."""
    settings = json.loads((HERE / "settings.json").read_text())
    backend = settings["backend"]
    on = ["--backend", backend]
    describe_machine(report)
    environment = torch_environment(settings["pytorch"]) if backend == "torch" else webgpu_environment(report, scratch)
    report.say(output_of([LMCIPHER, "version"], environment))
    if not report.run("device", [LMCIPHER, "backends", *on], environment):
        return
    if not device_of(backend, environment)[1]:
        report.outcomes["device"] += ", but it is NOT A GPU, so this report says nothing about one"

    # The suite passes only if lmcipher overrules this request for reduced precision.
    tf32 = {"NVIDIA_TF32_OVERRIDE": "1"}
    report.run("conformance", [LMCIPHER, "backends", "--check", "-v", *on], environment | tf32)
    results = scratch / "bench.json"
    if report.run("bench", [LMCIPHER, "bench", "--json", "-v", *on, *["--small"] * small], environment, results):
        report.run("comparison", [sys.executable, "-B", "compare.py", "--bench", str(results)], dict(os.environ))


def main() -> None:
    """Write the report."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--report", type=Path, help="the file to create (default: gpu-report-TIME.txt)")
    parser.add_argument("--small", action="store_true", help="time a small model, for a slow or software device")
    parser.add_argument("--timeout", type=float, default=1800, help="seconds after which a step is stopped")
    args = parser.parse_args()
    if not (HERE / "settings.json").exists():
        parser.error("run the check.py of an archive from ./build.sh gpu-check")
    path = args.report or Path(time.strftime("gpu-report-%Y%m%d-%H%M%S.txt"))
    try:
        file = path.open("x", encoding="utf-8")
    except OSError as error:
        parser.error(f"cannot create {path}: {error.strerror}")

    with file, tempfile.TemporaryDirectory() as scratch:
        report = Report(file, args.timeout)
        try:
            check(report, Path(scratch), args.small)
        except (LookupError, OSError) as error:
            report.outcomes["setup"] = f"FAILED: {error}"
        except KeyboardInterrupt:
            report.outcomes["the rest"] = "FAILED: interrupted"
        report.say("\n== summary ==")
        for title, outcome in report.outcomes.items():
            report.say(f"{title}: {outcome}")
    print(f"\nThe report is in {path}")
    sys.exit(any(outcome.startswith("FAILED") for outcome in report.outcomes.values()))


if __name__ == "__main__":
    main()
