"""How script/bench sets up a case and times its launches side by side."""

import ctypes
import itertools
import statistics
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from bench_cases import Case
from bench_device import Device, Job, Launch

CEILING_BYTES = 512 << 20
REPEATS = 10


@dataclass
class Setup:
    """A case's buffers on the device, and the copies that give the ceiling."""

    device: Device
    jobs: list[Job]
    """One for each of the case's copies."""
    ceilings: dict[str, Launch]
    resources: ExitStack

    def checked_launch(self, variant: int = 0) -> Launch:
        """Checks our result once, and returns the launch of all jobs. Variants count from 1."""
        jobs = [Job.from_buffer_copy(job) for job in self.jobs]
        for job in jobs:
            job.variant = variant
            self.device.call("verify", ctypes.byref(job))
        if len(jobs) > 1:
            return self.resources.enter_context(self.device.graph_of(jobs))
        return lambda: self.device.call("launch", ctypes.byref(jobs[0]))

    def median_seconds(self, launches: dict[str, Launch], rounds: int) -> dict[str, float]:
        """The launches take turns, so that a drifting clock treats them alike."""
        times: dict[str, list[float]] = {name: [] for name in launches}
        for _ in range(rounds):
            for name, launch in launches.items():
                # The GPU stays busy while Python queues the launches, so no one pays for Python.
                for _ in range(4):
                    self.ceilings["kernel"]()
                times[name].append(self.device.seconds(launch, REPEATS))
        return {name: statistics.median(values) for name, values in times.items()}


@contextmanager
def set_up(device: Device, case: Case) -> Iterator[Setup]:
    with ExitStack() as stack:
        seeds = itertools.count()

        def buffer(size: int, kind: str) -> ctypes.c_void_p:
            return stack.enter_context(device.random_buffer(size, kind, next(seeds)))

        def job() -> Job:
            tensors = map(buffer, case.buffer_bytes[:3], case.tensor_types)
            sizes = case.buffer_bytes[3], len(case.shape), case.shape, case.order
            made = Job(case.op.encode(), case.type.encode(), *tensors, None, *sizes)
            device.call("size_workspace", ctypes.byref(made))
            made.workspace = buffer(made.workspace_bytes, case.type)
            return made

        jobs = [job() for _ in range(case.copies)]
        source, target = buffer(CEILING_BYTES, case.type), buffer(CEILING_BYTES, case.type)
        ceilings: dict[str, Launch] = {
            "kernel": lambda: device.call("plain_copy", target, source, CEILING_BYTES),
            "memcpy": lambda: device.call("runtime_copy", target, source, CEILING_BYTES),
        }
        yield Setup(device, jobs, ceilings, stack)
