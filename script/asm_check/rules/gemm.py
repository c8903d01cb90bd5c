"""The GEMM's main loop keeps the matrix cores fed."""

import re
from collections.abc import Iterator

from asm_check.check import Check
from asm_check.parser import Kernel
from asm_check.rules.bandwidth import wide_accesses

# Vector instructions in a step beside the MFMAs: for operands along k, and for any others.
MOST_ALONG_K = 8
MOST_TURNED = {"16-bit": 56, "8-bit": 104}
# gfx90a widens fp8 on its way into LDS, in steps of 64 along k. That is 324 for 128 of k.
MOST_WIDENING = 162
LDS_BYTES = 65536


def is_fp8(kernel: Kernel) -> bool:
    return "float_format<unsigned char" in kernel.name


def is_general(kernel: Kernel) -> bool:
    return bool(re.search(r"false(, \d+)?>", kernel.name))


def widens(kernel: Kernel) -> bool:
    return is_fp8(kernel) and kernel.chip == "gfx90a" and not is_general(kernel)


def count(loop: list[str], pattern: str) -> int:
    return sum(bool(re.match(pattern, line)) for line in loop)


def place(loop: list[str], pattern: str) -> int:
    """Where the first match is, or the end."""
    return next((i for i, line in enumerate(loop) if re.match(pattern, line)), len(loop))


def between(loop: list[str], last_of: str, first_of: str) -> list[str]:
    """The instructions from the last of one kind, round the loop, to the next of another."""
    after = len(loop) - place(loop[::-1], last_of)
    turned = loop[after:] + loop[:after]
    return turned[: place(turned, first_of)]


def until_loads_are_awaited(loop: list[str]) -> list[str]:
    return between(loop, "buffer_load", r"s_waitcnt.*vmcnt")


def matrix_cores(kernel: Kernel) -> Iterator[str]:
    if not widens(kernel):
        yield from wide_accesses(kernel)
    mfma = r"v_mfma\S*fp8" if is_fp8(kernel) and kernel.chip == "gfx942" else "v_mfma"
    load = "global" if is_general(kernel) else "buffer"
    for opcode in (mfma, "ds_read_b128", f"{load}_load_dwordx{2 if widens(kernel) else 4}"):
        if not kernel.loops or not all(count(loop, opcode) for loop in kernel.loops):
            yield f"has no {opcode} in its main loop"
    if any(count(loop, "ds_read(?!_b128)") for loop in kernel.loops):
        yield "reads LDS less than 16 bytes a lane"
    if kernel.occupancy < 2:
        yield "leaves no room for a second wave"


def lean_steps(kernel: Kernel) -> Iterator[str]:
    """The loop that turns no operand has no vector instructions but its masks of the edges."""
    widening = MOST_WIDENING if widens(kernel) else 0
    others = sorted(count(loop, "v_(?!mfma)") - widening for loop in kernel.loops)
    most = MOST_TURNED["8-bit" if is_fp8(kernel) and not widening else "16-bit"]
    if others[0] > MOST_ALONG_K:
        yield f"has {others[0]} other vector instructions a step along k, above {MOST_ALONG_K}"
    if others[-1] > most:
        yield f"has {others[-1]} other vector instructions in a step that turns, above {most}"


def widened_once(kernel: Kernel) -> Iterator[str]:
    """Beside the widening, a step has only what one of 16-bit operands may have."""
    most = MOST_WIDENING + MOST_ALONG_K + MOST_TURNED["16-bit"]
    for loop in kernel.loops:
        if (others := count(loop, "v_(?!mfma)")) > most:
            yield f"has {others} other vector instructions in a step that widens, above {most}"


def interleaved(kernel: Kernel) -> Iterator[str]:
    """A block that has a compute unit to itself runs MFMAs among its barriers and LDS stores."""
    for loop in kernel.loops:
        mfmas, waiting = count(loop, "v_mfma"), until_loads_are_awaited(loop)
        if count(loop, "s_c?branch") > 1:
            yield "has a branch inside its main loop"
        unread = between(loop, "ds_read", "ds_read")
        if 4 * count(unread[place(unread, "s_barrier") :], "v_mfma") < mfmas:
            yield "runs under a quarter of a step's MFMAs after the barrier that frees the stage"
        if 2 * count(waiting, "v_mfma") < mfmas:
            yield "waits for its prefetch before half of a step's MFMAs"
        if count(loop, "v_perm"):
            continue
        if not count(waiting, "s_barrier"):
            yield "waits for its prefetch before the barrier that frees the stage"
        among_stores = mfmas - count(between(loop, "ds_write", "ds_write"), "v_mfma")
        if 8 * among_stores < mfmas:
            yield "runs under an eighth of a step's MFMAs among its LDS stores"


def in_phases(kernel: Kernel) -> Iterator[str]:
    for loop in kernel.loops:
        if count(until_loads_are_awaited(loop), "v_mfma") < count(loop, "v_mfma"):
            yield "waits for its prefetch before a step's last MFMA"


def main_loop(kernel: Kernel) -> Iterator[str]:
    yield from matrix_cores(kernel)
    if "true, 256>" in kernel.name and (kernel.lds, len(kernel.loops)) != (LDS_BYTES, 4):
        yield "does not fill LDS with one stage, or lacks a loop for each pair of layouts"
    if is_general(kernel) or not kernel.loops:
        return
    if widens(kernel):
        yield from widened_once(kernel)
    if kernel.lds <= LDS_BYTES // 2:
        yield from in_phases(kernel)
    else:
        yield from interleaved(kernel)
        yield from lean_steps(kernel)


CHECKS = [Check("test/asm/gemm.cpp", {"^Gemm": main_loop})]
