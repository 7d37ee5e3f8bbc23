"""A Bloom filter: it never misses a text that it was given, and seldom claims another."""

import hashlib
import struct
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class BloomFilter:
    path: Path
    bits_per_text: int
    probes: int

    def save(self, texts: Collection[str]) -> None:
        bits = np.zeros(8 * (len(texts) * self.bits_per_text // 8 + 1), dtype=bool)
        first, stride = np.frombuffer(b"".join(map(_digest, texts)), dtype="<u8").reshape(-1, 2).T
        for probe in np.arange(self.probes, dtype=np.uint64):
            bits[(first + stride * probe) % np.uint64(len(bits))] = True
        np.save(self.path, np.packbits(bits, bitorder="little"))

    def __contains__(self, text: str) -> bool:
        first, stride = struct.unpack("<2Q", _digest(text))
        for probe in range(self.probes):
            byte, bit = divmod((first + stride * probe) % 2**64 % (8 * len(self._stored)), 8)
            if not self._stored[byte] >> bit & 1:
                return False
        return True

    @cached_property
    def _stored(self) -> bytes:
        return np.load(self.path).tobytes()


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
