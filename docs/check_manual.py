"""Check the manual's links, and run the commands of the README and of the guides that it lists.

Usage: python docs/check_manual.py [--links] [PAGE...]

Each page runs in one shell, in a fresh copy of the working tree, after `go install`.

    ```sh               is run, and must succeed
    ```console          each line after "$ " is run, and must print the lines under it
    ```js title="a.js"  is saved under that name, whatever its language

Other blocks, such as ```bash, are only shown: they need a network, an account or minutes of work.
"""

import argparse
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin

ROOT = Path(__file__).resolve().parent.parent
README = ROOT / "README.md"
MARKDOWN = MarkdownIt().enable("table").use(anchors_plugin, max_level=6)
# Stops any server that a page leaves, and traces commands apart from the output that is compared.
PREAMBLE = "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT; exec 3>&1; BASH_XTRACEFD=3; set -x"


def parse(page: Path) -> list[Token]:
    return MARKDOWN.parse(page.read_text(encoding="utf-8"))


def links(tokens: list[Token]) -> list[str]:
    inline = (child for token in tokens for child in token.children or [])
    return [str(address) for child in inline if (address := child.attrGet("href") or child.attrGet("src"))]


def broken_links(page: Path) -> Iterator[str]:
    """Yield each link to a file or a heading that the repository lacks."""
    for link in links(parse(page)):
        address = urlsplit(link)
        if address.scheme:
            continue
        target = page.parent / unquote(address.path) if address.path else page
        if not target.exists() or (
            address.fragment and unquote(address.fragment) not in (token.attrGet("id") for token in parse(target))
        ):
            yield f"{page.relative_to(ROOT)}: broken link {unquote(link)}"


def guides() -> list[Path]:
    """Return the pages in the README's table of guides."""
    tokens = parse(README)
    start = next(i for i, token in enumerate(tokens) if token.content == "Guide")
    end = next(i for i in range(start, len(tokens)) if tokens[i].type == "table_close")
    return [ROOT / link for link in links(tokens[start:end])]


def script(page: Path) -> Iterator[str]:
    """Yield the shell commands that try a page's blocks."""
    for block in (token for token in parse(page) if token.type == "fence"):
        if title := re.search(r'title="(.+)"', block.info):
            yield f"printf %s {shlex.quote(block.content)} >{shlex.quote(title[1])}"
        elif block.info == "sh":
            yield block.content
        elif block.info == "console":
            for entry in re.split(r"^\$ ", block.content, flags=re.MULTILINE)[1:]:
                command, _, expected = entry.partition("\n")
                yield f"{{ {command}\n}} 2>&1 | diff -u <(printf %s {shlex.quote(expected)}) -"


def copy_tree(destination: Path) -> None:
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in os.fsdecode(listed).split("\0"):
        if (ROOT / name).is_file():
            (destination / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, destination / name)


def failed_pages(pages: list[Path], work: Path) -> Iterator[str]:
    # `go install` writes to a folder of this run's, and still finds the usual module cache.
    modules = subprocess.check_output(["go", "env", "GOMODCACHE"], text=True).strip()
    path = f"{work / 'go' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"GOPATH": str(work / "go"), "GOBIN": "", "GOMODCACHE": modules, "PATH": path}
    subprocess.run(["go", "install", "./native/cmd/lmcipher"], cwd=ROOT, env=env, check=True)
    for page in pages:
        print(f"-- {page.name}", flush=True)
        clone = work / page.stem / "lmcipher"
        copy_tree(clone)
        # A guide posts to the default port of `serve`, so nothing else may be listening there.
        socket.create_server(("127.0.0.1", 8080)).close()
        commands = [PREAMBLE, *script(page)]
        result = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", "\n".join(commands)],
            cwd=clone, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False,
        )  # fmt: skip
        if result.returncode != 0:
            yield f"{page.name}: a command failed\n{result.stdout[-3000:].decode(errors='replace')}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--links", action="store_true", help="check only the links")
    parser.add_argument("pages", nargs="*", type=Path, metavar="PAGE", help="run only these pages")
    args = parser.parse_args()
    faults = [fault for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] for fault in broken_links(page)]
    if not args.links:
        with tempfile.TemporaryDirectory() as work:
            faults += failed_pages(args.pages or [README, *guides()], Path(work))
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
