"""Runs profiled jobs, and models the traffic of programs/profile_traffic.c."""

import json
import re
from collections import Counter
from typing import NamedTuple

from harness import SOURCE, oshrun, succeeded

FLOWS = ("put", "get", "atomic", "collective")
REACHES = ("self", "same_node", "other_node")

# What profile_names.c calls its file and its variable, and arguments of the same kind.
ODD_LINE = '<!--<script>"\\\x1b[31m\\xffcafé.c:7'
ODD_VARIABLE = "<img src=x onerror=alert(1)>&amp;"
ODD_ARGUMENTS = {
    "</script><script>alert(1)</script>": "</script><script>alert(1)</script>",
    "": "",
    'two\nlines "quoted" \\ \u2028 \U0001f600': 'two\nlines "quoted" \\ \u2028 \U0001f600',
    # A stray byte, an overlong form, a surrogate, and a character that is cut short.
    "\udcff \udcc0\udcaf \udced\udca0\udc80 \udce2\udc82": r"\xff \xc0\xaf \xed\xa0\x80 \xe2\x82",
}


def read(folder, name="shmem-profile.json"):
    return json.loads((folder / name).read_bytes().decode("utf-8"))


def profiled(folder, pes, *command, **options):
    """Returns the job's result and its JSON."""
    result = succeeded(oshrun(pes, "--profile", *command, cwd=folder, **options))
    return result, read(folder)


def line(program, mark):
    text = (SOURCE / "tests/system/programs" / program).read_text()
    number = text[: re.search(rf"/\* @{mark} \*/", text).start()].count("\n") + 1
    return f"{program}:{number}"


def total(row, flow, measure="operations"):
    return sum(row["traffic"][reach][flow][measure] for reach in REACHES)


def by_routine(profile):
    return {row["routine"]: row for row in profile["routines"]}


class Message(NamedTuple):
    routine: str
    flow: str
    site: str
    size: int
    origin: int
    target: int | None


def messages_of(me, pes):
    right = (me + 1) % pes
    for target in range(pes):
        yield from [("shmem_long_put", "put", "table", 8 * (target + 1), target)] * (me % 4 + 1)
        yield "shmem_long_alltoall", "collective", "out", 16, target
        yield "shmem_long_collect", "collective", "out", 8 * (me + 1), target
        if me == 1 and target != 1:
            yield "shmem_long_broadcast", "collective", "out", 40, target
        if me % 2 == 1 and target % 2 == 1:
            yield "shmem_fcollect64", "collective", "out", 32, target
    yield from [("shmem_getmem_nbi", "get", "hot", 200, right)] * 50
    yield from [("shmem_int_atomic_inc", "atomic", "hits", 4, 0)] * 3
    yield "shmem_int_atomic_fetch", "atomic", "hits", 4, right
    yield "shmem_long_iput", "put", "cold", 40, right
    yield "shmem_putmem_signal", "put", "grown", 33, right
    yield "shmem_putmem_signal", "atomic", "arrived", 8, right
    yield "shmem_ctx_long_g", "get", "cold", 8, pes - 1
    yield "shmem_long_sum_reduce", "collective", "out", 24, None
    yield "shmem_short_p", "put", "rest" if me % 2 else "served", 2, 0


def known_messages(pes):
    return [
        Message(routine, flow, site, size, me, target)
        for me in range(pes)
        for routine, flow, site, size, target in messages_of(me, pes)
    ]


def site_mark(site):
    """The model's name for an allocation: the mark of its outermost line, or its variable."""
    if site["kind"] != "blocks":
        return site["name"] or "rest"
    marks = ("table", "hot", "cold", "in", "out", "grown", "brief", "served")
    (mark,) = (mark for mark in marks if line("profile_traffic.c", mark) in site["stack"])
    return mark


def check_known_traffic(profile, node_of):
    """Compares every count of traffic with the model's."""
    pes = len(node_of)
    messages = known_messages(pes)
    per_cell = profile["map"]["pes_per_cell"]
    assert [row["node"] for row in profile["pes"]] == node_of

    def reach(message):
        if message.target is None:
            return "other_node" if len(set(node_of)) > 1 else "same_node"
        if message.target == message.origin:
            return "self"
        return "same_node" if node_of[message.target] == node_of[message.origin] else "other_node"

    for measure in ("operations", "bytes"):

        def expected(key, among=messages, measure=measure):
            counts = Counter()
            for message in among:
                counts[*key(message), message.flow] += message.size if measure == "bytes" else 1
            return counts

        def traffic(rows, key, measure=measure):
            return +Counter(
                {
                    (key(row), to, flow): row["traffic"][to][flow][measure]
                    for row in rows
                    for to in REACHES
                    for flow in FLOWS
                }
            )

        cells = {
            (origin, target, flow): value
            for flow in FLOWS
            for origin, row in enumerate(profile["map"][flow][measure])
            for target, value in enumerate(row)
        }
        paired = [message for message in messages if message.target is not None]
        assert +Counter(cells) == expected(
            lambda m: (m.origin // per_cell, m.target // per_cell), paired
        )
        sizes = {
            (row["up_to"], flow): row[flow][measure] for row in profile["sizes"] for flow in FLOWS
        }
        assert +Counter(sizes) == expected(lambda m: (1 << (m.size - 1).bit_length(),))
        assert traffic([profile["total"]], lambda _: 0) == expected(lambda m: (0, reach(m)))
        assert traffic(profile["pes"], lambda row: row["pe"]) == expected(
            lambda m: (m.origin, reach(m))
        )
        assert traffic(profile["allocations"], site_mark) == expected(lambda m: (m.site, reach(m)))
        homes = {"hits": "global data", "arrived": "global data", "served": "", "rest": ""}
        assert traffic(profile["spaces"], lambda row: row["name"]) == expected(
            lambda m, homes=homes: (homes.get(m.site, "default heap"), reach(m))
        )

    routine_bytes = Counter()
    for message in messages:
        routine_bytes[message.routine] += message.size
    assert +Counter({row["routine"]: row["bytes"] for row in profile["routines"]}) == routine_bytes
