"""The GPU as script/bench sees it: bench/, built and loaded."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

Launch = Callable[[], object]


class Job(ctypes.Structure):
    _fields_ = (
        ("op", ctypes.c_char_p),
        ("type", ctypes.c_char_p),
        ("a", ctypes.c_void_p),
        ("b", ctypes.c_void_p),
        ("y", ctypes.c_void_p),
        ("extra", ctypes.c_void_p),
        ("workspace", ctypes.c_void_p),
        ("workspace_bytes", ctypes.c_size_t),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.c_int64 * 8),
        ("order", ctypes.c_int32 * 8),
        ("variant", ctypes.c_int32),
        ("stream", ctypes.c_void_p),
    )


def build() -> Path:
    """Builds the library for the GPU that is present."""
    target = subprocess.check_output([ROOT / "script/detect-target"], text=True).strip()
    if target == "cpu":
        sys.exit("bench: no GPU was found, and the emulator's times say nothing about one")
    directory = Path(os.environ.get("CK_TILE_BUILD_DIR", ROOT / "build-bench"))
    commands: list[list[str | Path]] = [
        ["cmake", "-S", ROOT, "-B", directory, f"-DGPU_TARGETS={target}", "--log-level=ERROR"],
        ["cmake", "--build", directory, "--target", "ck_tile_bench", f"-j{os.cpu_count()}"],
    ]
    for command in commands:
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            sys.exit("bench: the build failed")
    return directory / "lib/libck_tile_bench.so"


class Device:
    def __init__(self, library: Path) -> None:
        self.library = ctypes.CDLL(str(library))

    def call(self, name: str, *arguments: object) -> None:
        """Integers are passed with 64 bits."""
        function = self.library[name]
        function.restype = ctypes.c_char_p
        error = function(*(ctypes.c_uint64(x) if isinstance(x, int) else x for x in arguments))
        if error:
            raise RuntimeError(error.decode())

    def name(self) -> str:
        text = ctypes.create_string_buffer(256)
        self.call("device_name", text, len(text))
        return text.value.decode()

    def variants(self, job: Job) -> dict[str, bool]:
        """The names of a GEMM's kernels, and whether the rule chose each."""
        text = ctypes.create_string_buffer(1 << 14)
        self.call("list_variants", ctypes.byref(job), text, len(text))
        fields = (line.split("\t") for line in text.value.decode().splitlines())
        return {name: chosen == "1" for name, chosen in fields}

    @contextmanager
    def random_buffer(self, size: int, kind: str, seed: int) -> Iterator[int]:
        data = ctypes.c_void_p()
        self.call("allocate_random", ctypes.byref(data), size, kind.encode(), seed)
        try:
            yield data.value or 0
        finally:
            self.call("release", data)

    @contextmanager
    def graph_of(self, jobs: list[Job]) -> Iterator[Launch]:
        """A launch that replays the jobs one after another."""
        graph = ctypes.c_void_p()
        self.call("capture", ctypes.byref(graph), (Job * len(jobs))(*jobs), len(jobs))
        try:
            yield lambda: self.call("replay", graph)
        finally:
            self.call("release_graph", graph)

    def seconds(self, launch: Launch, repeats: int) -> float:
        """The mean device time of a launch."""
        errors: list[Exception] = []

        def work() -> None:
            try:
                for _ in range(repeats):
                    launch()
            except Exception as error:  # ctypes would print it and carry on.
                errors.append(error)

        milliseconds = ctypes.c_float()
        self.call("time_work", ctypes.CFUNCTYPE(None)(work), ctypes.byref(milliseconds))
        if errors:
            raise errors[0]
        return milliseconds.value / 1e3 / repeats
