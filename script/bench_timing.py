"""How script/bench sets up a case and times its launches side by side."""

import ctypes
import itertools
import statistics
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from bench_case import COPIES_BYTES, Case
from bench_device import Device, Job, Launch

CEILING_BYTES = 512 << 20
REPEATS = 10
COPY_ALIGNMENT = 1024


@contextmanager
def ceiling_copies(device: Device) -> Iterator[dict[str, Launch]]:
    """The two copies, of which the faster gives the ceiling."""
    with (
        device.random_buffer(CEILING_BYTES, "bf16", 0) as source,
        device.random_buffer(CEILING_BYTES, "bf16", 1) as target,
    ):
        yield {
            "kernel": lambda: device.call("plain_copy", target, source, CEILING_BYTES),
            "memcpy": lambda: device.call("runtime_copy", target, source, CEILING_BYTES),
        }


@dataclass
class Setup:
    """A case's buffers on the device."""

    device: Device
    case: Case
    jobs: list[Job]
    """One for each of the case's copies."""
    resources: ExitStack

    def checked_launch(self, variant: int = 0) -> Launch:
        """Checks our result once, and returns the launch of all jobs. Variants count from 1."""
        jobs = [Job.from_buffer_copy(job) for job in self.jobs]
        for job in jobs:
            job.variant = variant
        for job in jobs if self.case.verifying_prepares else jobs[:1]:
            self.device.call("verify", ctypes.byref(job))
        if len(jobs) > 1:
            return self.resources.enter_context(self.device.graph_of(jobs))
        return lambda: self.device.call("launch", ctypes.byref(jobs[0]))

    def median_seconds(
        self, launches: dict[str, Launch], rounds: int, copy: Launch
    ) -> dict[str, float]:
        """The launches take turns, so that a drifting clock treats them alike. Each follows a few
        of the ceiling's `copy`, which empty the caches and keep the GPU busy while Python queues
        it. Copies of a case so tiny that a cache would hold them all are run only once."""
        fits_cache = 2 * self.case.copies * sum(self.case.tensor_bytes) < COPIES_BYTES
        times: dict[str, list[float]] = {name: [] for name in launches}
        for _ in range(rounds):
            for name, launch in launches.items():
                for _ in range(4):
                    copy()
                times[name].append(self.device.seconds(launch, 1 if fits_cache else REPEATS))
        return {name: statistics.median(values) for name, values in times.items()}


@contextmanager
def set_up(device: Device, case: Case) -> Iterator[Setup]:
    with ExitStack() as stack:
        seeds = itertools.count()

        def buffers(size: int, kind: str, count: int) -> list[int]:
            pitch = size + -size % COPY_ALIGNMENT
            first = stack.enter_context(device.random_buffer(count * pitch, kind, next(seeds)))
            return [first + i * pitch for i in range(count)]

        def scratch(size: int) -> list[int]:
            """The copies share it, unless it holds something that was prepared for each."""
            if case.verifying_prepares:
                return buffers(size, "fp32", case.copies)
            return buffers(size, "fp32", 1) * case.copies

        tensors = (
            buffers(size, kind, case.copies)
            for size, kind in zip(case.tensor_bytes, case.tensor_types, strict=True)
        )
        names = case.op.encode(), case.type.encode()
        sizes = case.workspace_bytes, len(case.shape), case.shape, case.order
        jobs = [
            Job(*names, *pointers, None, *sizes)
            for pointers in zip(*tensors, scratch(case.extra_bytes), strict=True)
        ]
        device.call("size_workspace", ctypes.byref(jobs[0]))
        for job, workspace in zip(jobs, scratch(max(jobs[0].workspace_bytes, 16)), strict=True):
            job.workspace, job.workspace_bytes = workspace, jobs[0].workspace_bytes
        yield Setup(device, case, jobs, stack)
