"""Decrypts lmcipher's two formats. It follows docs/format.md, and shares no code with lmcipher.

    python decrypt.py --model shared/models/tiny --key my.key message.lmc > message.txt

It is for reading and checking the format: it holds the ciphertext in memory, takes the first key of a key file,
and does not try the first release's other readings of a model's files.
"""

import argparse
import base64
import getpass
import hashlib
import hmac
import io
import math
import re
import struct
import sys
import unicodedata
from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from pathlib import Path

import numpy as np
import recite
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from model import Model, load

MAGIC = b"\x89LMC\r\n\x1a\n"
BEGIN, END = "-----BEGINLMCIPHERMESSAGE-----", "-----ENDLMCIPHERMESSAGE-----"  # without their filler
SEGMENT = 16384 + 16  # bytes, with the tag


class Refused(Exception):
    """Its arguments are a kind of failure, as the test vectors name it, and the reason."""


def require(condition: object, kind: str, reason: str) -> None:
    if not condition:
        raise Refused(kind, reason)


def decode_text(data: bytes) -> str:
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8", "replace")


def dearmor(data: bytes) -> bytes:
    text = decode_text(data)
    category = {c: unicodedata.category(c) for c in set(text)}
    filler = {ord(c): "" for c, kind in category.items() if c in "\t\r\n>|" or kind[0] == "Z" or kind == "Cf"}
    text = text.translate(filler | {ord(c): "-" for c, kind in category.items() if kind == "Pd"})
    blocks = text.split(BEGIN + "iUxN")[1:]
    require(blocks, "format", "this is not a ciphertext")
    require(len(blocks) == 1 and MAGIC not in data, "damaged", "there is a second ciphertext")
    body, end, _ = ("iUxN" + blocks[0]).partition(END)
    require(end and len(body) % 4 == 0 and re.fullmatch("[A-Za-z0-9+/]*={0,2}", body), "damaged", "bad armor")
    binary = base64.b64decode(body)
    require(base64.b64encode(binary).decode() == body, "damaged", "the armor's spare bits are not 0")
    return binary


def parse_key(text: str) -> bytes:
    found = re.findall("LMCIPHER-SECRET-KEY-1-([A-Z2-7]{56})", re.sub("#.*", "", text).upper())
    require(found, "key", "the key file has no key")
    key, checksum = struct.unpack("32s3s", base64.b32decode(found[0]))
    require(any(key) and hashlib.sha256(key).digest()[:3] == checksum, "key", "the key is mistyped")
    return bytes(key)


def exactly(read: Callable[[int], bytes], n: int) -> bytes:
    data = read(n)
    require(len(data) == n, "damaged", "the ciphertext is cut short")
    return data


class Ciphertext:
    """A binary ciphertext, read from its start. The secret is a key (bytes) or a passphrase (str)."""

    def __init__(self, data: bytes, secret: bytes | str, model: Model) -> None:
        self.data, self.file, self.secret, self.model = data, io.BytesIO(data), secret, model
        require(data.startswith(MAGIC), "format", "this is not a ciphertext")
        (self.version,) = self.unpack("8xB")
        require(self.version in (1, 2), "format", "unknown version")
        self.chunks = count()

    def unpack(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(">" + layout, self.read(struct.calcsize(">" + layout)))

    def read(self, n: int) -> bytes:
        return exactly(self.file.read, n)

    def unlock(self, salt: bytes, costs: tuple[int, ...] | None) -> None:
        """Reads the rest of the header from the model's name on, derives the keys, and checks the HMAC."""
        name = self.read(*self.unpack("B"))
        require(re.fullmatch(rb"(\w[\w./@-]*)?", name), "format", "bad model name")
        header, mac = self.data[: self.file.tell()], self.read(32)
        if costs:
            memory, passes, lanes = costs
            require(1 <= passes <= 10 and 1 <= lanes <= 16 and 8 * lanes <= memory <= 262144, "format", "bad costs")
        require(isinstance(self.secret, str) == bool(costs), "key", "the secret is of the other kind")
        if isinstance(self.secret, str):
            argon2 = Argon2id(salt=salt, length=32, iterations=passes, lanes=lanes, memory_cost=memory)
            master = argon2.derive(unicodedata.normalize("NFC", self.secret).encode())
        else:
            master = self.secret
        header_key, self.stream_key, self.projection_key, self.digest_key = (
            HKDF(SHA256(), 32, salt, f"lmcipher/{self.version} {use}".encode()).derive(master)
            for use in ("header", "stream", "projection", "digest")
        )
        require(hmac.compare_digest(hmac.digest(header_key, header, "sha256"), mac), "key", "wrong secret")

    def unseal(self, number: int, last: bool, sealed: bytes, associated: bytes) -> bytes:
        try:
            return ChaCha20Poly1305(self.stream_key).decrypt(number.to_bytes(11) + bytes([last]), sealed, associated)
        except InvalidTag:
            raise Refused("damaged", "a tag does not match") from None

    def next_seed(self, attempt: int) -> bytes:
        return hmac.digest(self.projection_key, next(self.chunks).to_bytes(8) + bytes([attempt]), "sha256")

    def check_model(self, stored_id: bytes, least_context: int) -> None:
        require(self.model.id().startswith(stored_id), "model", "it was made with another model")
        require(least_context <= self.model.context, "format", "the model's context is too short")

    def checked(self, g: int, n: int, text: bytes, digest: bytes) -> bytes:
        expected = hmac.digest(self.digest_key, g.to_bytes(8) + text, "sha256")[: len(digest)]
        require(len(text) == n and hmac.compare_digest(expected, digest), "digest", "the recital is not the message")
        return text

    def format1(self) -> Iterator[bytes]:
        variant, tune, bits, chunk, group, fixed, per_byte, gain = self.unpack("BBBHHIHH")
        costs, salt, model_id = self.unpack("IBB"), self.read(32), self.read(32)
        paper = variant in (1, 2, 3)
        if paper:
            require((tune, bits, gain) == (1, 32, 0) and 1 <= chunk <= 16384, "format", "bad header")
        else:
            require(
                variant == 0 and tune <= 1 and 1 <= bits <= 8 and gain and 1 <= chunk <= 1024, "format", "bad header"
            )
        dim = fixed + chunk * per_byte
        require(1 <= group <= 1024 and fixed >= 64 and dim <= 2**17 and dim * group <= 2**22, "format", "bad header")
        self.unlock(salt, costs if any(costs) else None)
        for g in count():
            (n,) = self.unpack("I")
            require(n <= chunk * group, "damaged", "a group is too long")
            last = n < chunk * group
            lengths = [min(chunk, n - start) for start in range(0, n, chunk)]
            sizes = [math.ceil((fixed + length * per_byte) * bits / 8) for length in lengths]
            body, tag = self.read(16 + len(sizes) + sum(sizes)), self.read(16)
            require(not (last and self.file.read(1)), "damaged", "there is input after the last group")
            if paper:
                self.unseal(g, last, tag, n.to_bytes(4) + body)
            else:
                body = self.unseal(g, last, body + tag, n.to_bytes(4))
            if g == 0:
                self.check_model(model_id, 48 if paper else chunk)
            records, text = io.BytesIO(body[16:]), b""
            for length, size in zip(lengths, sizes, strict=True):
                seed, stored = self.next_seed(records.read(1)[0]), records.read(size)
                if paper:
                    text += recite.paper(self.model, seed, np.frombuffer(stored, ">f4"), length)
                    continue
                digits = np.unpackbits(np.frombuffer(stored, "u1"), bitorder="little")
                levels = digits[: (fixed + length * per_byte) * bits].reshape(-1, bits) @ 2 ** np.arange(bits)
                text += recite.sealed(self.model, seed, 2 * levels / (2**bits - 1) - 1, length, tune == 1, gain)
            yield self.checked(g, n, text, body[:16])
            if last:
                return

    def segments(self) -> Iterator[bytes]:
        for s in count():
            sealed = self.file.read(SEGMENT)
            yield self.unseal(s, len(sealed) < SEGMENT, sealed, b"")
            if len(sealed) < SEGMENT:
                return

    def format2(self) -> Iterator[bytes]:
        variant, kind, chunk, group = self.unpack("BBHH")
        require(variant == 4 and kind <= 1, "format", "bad header")
        require(1 <= chunk <= 4096 and 1 <= group <= 1024 and chunk * group <= 2**20, "format", "bad header")
        salt, model_id = self.read(16), self.read(8)
        self.unlock(salt, self.unpack("IBB") if kind else None)
        stream = chain.from_iterable(self.segments())  # opens a segment only when one of its bytes is asked for

        def read(n: int) -> bytes:
            return exactly(lambda n: bytes(islice(stream, n)), n)

        def number(limit: int) -> int:
            value = 0
            for shift in (0, 7, 14):
                (byte,) = read(1)
                value |= (byte & 127) << shift
                if byte < 128:
                    break
            require(byte < 128 and value <= limit, "damaged", "a number is past its limit")
            return value

        for g in count():
            n = number(chunk * group)
            tokens, digest, last = number(n), read(8), n < chunk * group
            lengths = [min(chunk, tokens - start) for start in range(0, tokens, chunk)]
            records = [(read(1)[0], read(number(8 * length + 64)), length) for length in lengths]
            require(not (last and any(stream)), "damaged", "the padding is not zeros")
            if g == 0:
                self.check_model(model_id, chunk)
            text = b"".join(recite.compact(self.model, self.next_seed(0), *record, n) for record in records)
            yield self.checked(g, n, text, digest)
            if last:
                return


def decrypt(data: bytes, secret: bytes | str, model: Model) -> Iterator[bytes]:
    """Yields the message group by group, each once it has been checked."""
    ciphertext = Ciphertext(data if data[:1] == MAGIC[:1] else dearmor(data), secret, model)
    return ciphertext.format1() if ciphertext.version == 1 else ciphertext.format2()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", type=Path, required=True, help="the model's folder")
    parser.add_argument("--key", type=Path, help="a key file; without one, a passphrase is asked for")
    parser.add_argument("file", type=Path)
    args = parser.parse_args()
    try:
        secret = parse_key(decode_text(args.key.read_bytes())) if args.key else getpass.getpass("Passphrase: ")
        sys.stdout.buffer.writelines(decrypt(args.file.read_bytes(), secret, load(args.model)))
    except (Refused, OSError, ValueError) as error:
        sys.exit(f"decrypt.py: {error.args[1] if isinstance(error, Refused) else error}")


if __name__ == "__main__":
    main()
