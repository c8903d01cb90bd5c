"""What script/bench needs to know of any case."""

import math
import re
import sys

TYPE_BYTES = {"fp16": 2, "bf16": 2, "fp32": 4, "int8": 1, "fp8": 1}
# A case is small if an H100 at its best would take less than 150 microseconds. Its copies are then
# twice the largest last-level cache, which is an MI300's.
SMALL_TFLOP, SMALL_BYTES = 0.1, 450e6
COPIES_BYTES, MOST_COPIES = 512 << 20, 128
NUMBER = r"([1-9]\d*)"


class Case:
    """Each family of operations parses its text into these members. bench/job.hpp has the same."""

    type: str
    shape: tuple[int, ...]
    order: tuple[int, ...] = ()
    tensor_bytes: tuple[int, int, int]
    """Of the two inputs and the output."""
    extra_bytes = 16
    workspace_bytes = 48 << 10
    tflop = 0.0
    moved_bytes = 0
    """What the rate counts, in GB/s. With none it is in TFLOP/s, and has no ceiling."""
    verifying_prepares = False
    """Whether a copy's buffers are only ready once its result has been checked."""

    def __init__(
        self, op: str, text: str, min_of_ceiling: float = 0, min_of_peer: float = 0
    ) -> None:
        self.op, self.text = op, text
        self.min_of_ceiling, self.min_of_peer = min_of_ceiling, min_of_peer
        self.parse()
        if max(self.tensor_bytes) > 1 << 40:
            sys.exit(f"bench: '{text}' is past the limit of 1 TiB a tensor")

    def parse(self) -> None:
        raise NotImplementedError

    def match(self, pattern: str, example: str) -> re.Match[str]:
        found = re.fullmatch(pattern, self.text)
        if not found:
            sys.exit(f"bench: '{self.text}' is not a case of {self.op}, such as {example}")
        return found

    @property
    def tensor_types(self) -> tuple[str, str, str]:
        return self.type, self.type, self.type

    @property
    def copies(self) -> int:
        """A small case is timed as a graph over so many copies of its tensors."""
        size = sum(self.tensor_bytes)
        if size > SMALL_BYTES or self.tflop > SMALL_TFLOP:
            return 1
        return min(math.ceil(COPIES_BYTES / size), MOST_COPIES)

    @property
    def work(self) -> float:
        """The GB or TFLOP of all copies."""
        return (self.moved_bytes / 1e9 or self.tflop) * self.copies
