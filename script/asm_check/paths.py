"""Finds paths through a kernel, such as the one that whole vectors take."""

import heapq
import re
import sys
from functools import cache

WIDE_LOAD = re.compile("(buffer|global)_load_dwordx4")
WIDE_ACCESS = re.compile(r"(buffer|global)_(load|store)_dwordx4|buffer_atomic_(?!cmpswap)")


def basic_blocks(code: str) -> tuple[list[list[str]], list[list[int]]]:
    """Each block's instructions, and the numbers of the blocks that can follow it."""
    blocks: list[list[str]] = [[]]
    labels: dict[str, int] = {}
    for label, line in re.findall(r"^(?:(\.LBB\w+):|\t([a-z][^;\n]*))", code, re.MULTILINE):
        if label:
            labels[label] = len(blocks)
        else:
            blocks[-1].append(line.strip())
        if label or re.match("s_c?branch|s_endpgm|s_trap", line):
            blocks.append([])
    successors = []
    for number, block in enumerate(blocks):
        opcode, _, target = (block[-1] if block else "").partition(" ")
        goes_on = opcode not in ("s_branch", "s_endpgm", "s_trap") and number + 1 < len(blocks)
        successors.append([number + 1] * goes_on + ([labels[target]] if "branch" in opcode else []))
    return blocks, successors


def fast_path(code: str, wanted: re.Pattern[str] = WIDE_ACCESS) -> list[str]:
    """The instructions on the shortest of the paths that make the most `wanted` accesses.

    The path runs from the kernel's entry to its end, and through the body of each loop once.
    """
    blocks, successors = basic_blocks(code)
    entered: set[int] = set()
    # The search goes as deep as the kernel has blocks.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 4 * len(blocks)))

    @cache
    def best_from(number: int) -> tuple[int, int, tuple[str, ...]] | None:
        """Minus the wanted accesses, the length and the instructions, or None at a dead end."""
        block = tuple(blocks[number])
        entered.add(number)
        rests = [best_from(each) for each in successors[number] if each not in entered]
        entered.remove(number)
        ways = [(0, 0, ())] if block[-1:] == ("s_endpgm",) else [rest for rest in rests if rest]
        if not ways:
            return None
        wide, length, rest = min(ways)
        wide -= sum(bool(wanted.match(line)) for line in block)
        return wide, length + len(block), block + rest

    best = best_from(0)
    return list(best[2]) if best else []


def shortest_round(code: str, through: str) -> list[str]:
    """The fewest instructions from the first block that matches `through` back to it."""
    blocks, successors = basic_blocks(code)
    start = next(i for i, block in enumerate(blocks) if any(re.match(through, x) for x in block))
    queue = [(len(blocks[start]), each, blocks[start]) for each in successors[start]]
    seen = set()
    while queue:
        length, number, path = heapq.heappop(queue)
        if number == start:
            return path
        if number not in seen:
            seen.add(number)
            for each in successors[number]:
                heapq.heappush(queue, (length + len(blocks[number]), each, path + blocks[number]))
    return []


def most_in_flight(path: list[str]) -> int:
    """The most 16-byte loads that the path issues with no wait for one of them in between."""
    pending: list[bool] = []  # For each global access in flight, whether it is such a load.
    issued = most = 0
    for line in path:
        if re.match("buffer_|global_", line):
            pending.append(bool(WIDE_LOAD.match(line)))
            issued += pending[-1]
            most = max(most, issued)
        elif wait := re.search(r"vmcnt\((\d+)\)", line):
            arrived = max(len(pending) - int(wait[1]), 0)
            issued = 0 if any(pending[:arrived]) else issued
            del pending[:arrived]
    return most
