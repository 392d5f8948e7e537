"""Exchanges frames with the pool's runner; see docs/pool-protocol.md."""
import os
from typing import List, NamedTuple, Optional


class Frame(NamedTuple):
    kind: str
    a: int
    b: int
    parts: List[bytes]


class Channel:
    def __init__(self) -> None:
        os.set_inheritable(3, False)
        os.set_inheritable(4, False)
        # Unbuffered, since a thread may still be blocked in it at exit.
        self.incoming = open(3, "rb", buffering=0, closefd=False)
        self.outgoing = open(4, "wb", closefd=False)

    def read(self, size: int) -> bytes:
        chunks = []
        while size > 0:
            chunks.append(self.incoming.read(min(size, 1 << 16)) or b"")
            size = size - len(chunks[-1]) if chunks[-1] else 0
        return b"".join(chunks)

    def receive(self) -> Optional[Frame]:
        fields = self.read(80).split()
        if len(fields) != 6:
            return None
        return Frame(fields[0].decode(), int(fields[1]), int(fields[2]),
                     [self.read(int(size)) for size in fields[3:]])

    def send(self, kind: bytes, a: int = 0, b: int = 0, first: bytes = b"",
             second: bytes = b"", third: bytes = b"") -> None:
        header = b"%s %d %d %d %d %d" % (
            kind, a, b, len(first), len(second), len(third))
        self.outgoing.writelines(
            [header.ljust(79) + b"\n", first, second, third])
        self.outgoing.flush()
