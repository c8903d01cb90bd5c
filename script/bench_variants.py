"""Times every tile of the GEMM beside the one that its rule chose."""

import statistics

from bench_case import Case
from bench_device import Device, Launch
from bench_timing import set_up

ROUNDS = 5


def print_variants(device: Device, cases: list[Case], copy: Launch) -> None:
    print(f"{device.name()}, times in microseconds; the rule's tile is in bold\n")
    print("| Case | gemm | Of the fastest | Each tile |\n|---|---|---|---|")
    shares = []
    for case in cases:
        with set_up(device, case) as setup:
            variants = device.variants(setup.jobs[0])
            names = ["gemm", *variants]
            launches = {name: setup.checked_launch(i) for i, name in enumerate(names)}
            totals = setup.median_seconds(launches, ROUNDS, copy)
        seconds = {name: total / case.copies for name, total in totals.items()}
        shares.append(min(seconds.values()) / seconds["gemm"])
        cells = (
            f"{f'**{name}**' if chosen else name}: {seconds[name] * 1e6:.1f}"
            for name, chosen in variants.items()
        )
        row = f"{case.text} | {seconds['gemm'] * 1e6:.1f} | {shares[-1]:.2f} | {'; '.join(cells)}"
        print(f"| {row} |", flush=True)
    worst, median = min(shares), statistics.median(shares)
    print(f"\nThe rule's speed is {median:.2f} of the fastest in the median, {worst:.2f} at worst.")
