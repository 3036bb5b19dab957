"""The faults that checked mode finds: for each small program, the whole message on four PEs.

`routine (@)` stands for the file and line of that routine's first call in the program's function,
or else in its file, and `(@2)` for the second. `*` stands for a number that varies.
"""

# Whole messages are easier to read and to search for on one line each.
# ruff: noqa: E501
import re

from harness import SOURCE, oshrun

PROGRAMS = SOURCE / "tests/system/programs"

COUNT = "check the address and the count"
STRIDE = "check the address, the stride and the count"
BLOCK = "the 64-byte block from shmem_malloc (@)"
FREED = "which was freed by shmem_free (@); free the block after its last use"
ALIGN = "align the variable to its size"

MEMORY = {
    "put_past_end": f"shmem_long_put (@): the destination on PE 0 is bytes 32 to 71 of {BLOCK}; {COUNT}",
    "index_one_too_high": f"shmem_long_p (@): the destination on PE 1 is bytes 64 to 71 of {BLOCK}; {COUNT}",
    "index_below_zero": f"shmem_long_g (@): the source on PE 0 is bytes -8 to -1 of the 32-byte block from shmem_malloc (@); {COUNT}",
    "one_byte_over": f"shmem_getmem (@): the source on PE 0 is bytes 0 to 13 of the 13-byte block from shmem_malloc (@); {COUNT}",
    "beyond_a_hinted_block": f"shmem_char_p (@): the destination on PE 0 is bytes 8 to 8 of the 8-byte block from shmem_malloc_with_hints (@); {COUNT}",
    "count_wraps": f"shmem_long_get (@): the source on PE 0 is more bytes than memory has, from byte 0 of {BLOCK}; {COUNT}",
    "local_past_end": f"shmem_long_get_nbi (@): the destination is bytes 0 to 23 of the 16-byte block from shmem_malloc (@); {COUNT}",
    "stride_past_end": f"shmem_long_iput (@): the destination on PE 0 is bytes 0 to 71 of {BLOCK}; {STRIDE}",
    "stride_backwards": f"shmem_long_iget (@): the source on PE 0 is bytes -8 to 15 of {BLOCK}; {STRIDE}",
    "local_blocks_past_end": f"shmem_long_ibput (@): the source is bytes 0 to 71 of {BLOCK}; {STRIDE}",
    "signal_past_end": f"shmem_long_put_signal (@): the signal on PE 0 is bytes 16 to 23 of the 16-byte block from shmem_calloc (@); {COUNT}",
    "signalled_put_past_end": f"shmem_long_put_signal (@): the destination on PE 0 is bytes 0 to 39 of the 32-byte variable table; {COUNT}",
    "signal_in_destination": "shmem_long_put_signal (@): the signal is byte 24 of variable table, inside the destination; keep the two apart",
    "atomic_too_wide": f"shmem_long_atomic_inc (@): the target on PE 0 is bytes 0 to 7 of the 4-byte block from shmem_malloc (@); {COUNT}",
    "result_past_end": f"shmem_long_atomic_fetch_nbi (@): the result is bytes 8 to 15 of the 8-byte block from shmem_malloc (@); {COUNT}",
    "wait_past_end": f"shmem_int_wait_until_any (@): the set of variables is bytes 0 to 15 of the 12-byte block from shmem_calloc (@); {COUNT}",
    "global_past_end": f"shmem_long_put (@): the destination on PE 0 is bytes 8 to 39 of the 32-byte variable table; {COUNT}",
    "local_global_past_end": f"shmem_long_get (@): the destination is bytes 0 to 39 of the 32-byte variable table; {COUNT}",
    "space_past_end": f"shmem_long_put (@): the destination on PE 0 is bytes 0 to 31 of the 24-byte block from shmem_space_malloc (@); {COUNT}",
    "nothing_allocated": "shmem_long_p (@): the destination on PE 0 is byte 4096 of the default heap, where nothing is allocated; use memory from an allocation routine",
    "put_after_free": f"shmem_long_p (@): the destination on PE 0 is in {BLOCK}, {FREED}",
    "source_after_free": f"shmem_long_put (@): the source is in {BLOCK}, {FREED}",
    "atomic_after_realloc": f"shmem_long_atomic_fetch (@): the target on PE 0 is in {BLOCK}, which was freed by shmem_realloc (@); free the block after its last use",
    "put_after_realloc_and_malloc": f"shmem_long_p (@): the destination on PE 0 is in {BLOCK}, which was freed by shmem_realloc (@); free the block after its last use",
    "past_a_shrunken_block": f"shmem_long_p (@): the destination on PE 0 is bytes 16 to 23 of the 16-byte block from shmem_realloc (@); {COUNT}",
    "double_free": f"shmem_free (@2): {BLOCK} was already freed by shmem_free (@); free each allocation once",
    "free_inside": f"shmem_free (@): the address is byte 16 of {BLOCK}; pass the pointer that was returned",
    "misaligned_atomic": f"shmem_long_atomic_fetch_add (@): the target on PE 0 is byte 4 of {BLOCK}, whose address is not a multiple of 8; {ALIGN}",
    "misaligned_signal": f"shmem_putmem_signal (@): the signal on PE 0 is byte 9 of variable other, whose address is not a multiple of 8; {ALIGN}",
    "misaligned_wait": f"shmem_int_wait_until (@): the variable is byte 2 of variable table, whose address is not a multiple of 4; {ALIGN}",
    "not_symmetric": "shmem_long_p (@): address (nil) is not symmetric; use a writable global or static variable of the program, or memory from shmem_malloc or a live space",
    "no_such_pe": "shmem_long_atomic_inc (@): PE 4 is out of range; the job has PEs 0 to 3",
}

SAME = "pass the same on every member"
ORDER = "make the same collective calls, in the same order, on every member"
CALLS = "make the same calls, in the same order, on every member"
CYCLE = "PEs wait for each other in different collectives: this PE waits in"
TEAMS = "pass the same team on every member, and keep the calls of teams that overlap in one order"
SETS = "pass the same PE_start, logPE_stride, PE_size and pSync on every member, and keep the calls in one order"


def last_passes(routine, argument, usual, odd):
    call = f"{routine} (@)"
    return f"PE 0: {call}: {argument} differs: PEs 0-2 pass {usual} to {call}, PE 3 passes {odd} to {call}; {SAME}"


def last_is_in(usual, odd):
    return f"PE 0: {usual} (@): the members are in different collectives: PEs 0-2 are in {usual} (@), PE 3 is in {odd} (@); {ORDER}"


COLLECTIVES = {
    "missed_barrier": last_is_in("shmem_barrier_all", "shmem_malloc"),
    "three_ways": f"PE 0: shmem_sync_all (@): the members are in different collectives: PE 0 is in shmem_sync_all (@), PE 1 is in shmem_long_broadcast (@), PEs 2-3 are in shmem_long_fcollect (@); {ORDER}",
    "operation": last_is_in("shmem_long_sum_reduce", "shmem_long_max_reduce"),
    "nreduce": last_passes("shmem_long_sum_reduce", "nreduce", 64, 0),
    "everyone_differs": f"PE 0: shmem_long_fcollect (@): nelems differs: PE 0 passes 1 to shmem_long_fcollect (@), PE 1 passes 2 to shmem_long_fcollect (@), PE 2 passes 3 to shmem_long_fcollect (@), and 1 more does otherwise; {SAME}",
    "root": f"PE 0: shmem_long_broadcast (@): the root differs: PEs 0,2 pass 0 to shmem_long_broadcast (@), PEs 1,3 pass 1 to shmem_long_broadcast (@); {SAME}",
    "destination": last_passes(
        "shmem_long_sum_inscan", "the destination", "variable dest", "byte 8 of variable spare"
    ),
    "collected_source": last_passes(
        "shmem_long_collect", "the source", "variable source", "byte 8 of variable source"
    ),
    "stride": last_passes("shmem_long_alltoalls", "the destination's stride", 1, 2),
    "in_a_team": f"PE 2: shmem_long_alltoall (@): nelems differs: PE 2 passes 1 to shmem_long_alltoall (@), PE 3 passes 2 to shmem_long_alltoall (@); {SAME}",
    "malloc_size": last_passes("shmem_malloc", "the size", 64, 128),
    "calloc_size": last_passes("shmem_calloc", "the size", 80, 88),
    "calloc_or_malloc": last_is_in("shmem_malloc", "shmem_calloc"),
    "alignment": last_passes("shmem_align", "the alignment", 4096, 64),
    "hints": last_passes("shmem_malloc_with_hints", "the set of hints", 0, 1),
    "realloc_size": last_passes("shmem_realloc", "the size", 16, 17),
    "freed_block": last_passes(
        "shmem_free",
        "the block",
        "the 8-byte block from shmem_malloc (@)",
        "the 16-byte block from shmem_calloc (@)",
    ),
    "which_space": last_passes(
        "shmem_space_malloc", "the space", "the default heap", "a space of 64 KiB"
    ),
    "space_size": last_passes("shmem_space_create", "the size", 4096, 8192),
    "split": last_passes("shmem_team_split_strided", "the size", 1, 2),
    "split_2d": last_passes("shmem_team_split_2d", "xrange", 1, 2),
    "without_barriers": f"shmem_space_malloc (@): call 1 in a space without barriers differs: PE 3 passes 32 bytes to shmem_space_malloc (@), PE 2 passes 16 bytes to shmem_space_malloc (@); {CALLS}",
    "without_barriers_long_ago": f"shmem_space_malloc (@): this is call * in a space without barriers, and PEs 3 and 2 differed in an earlier one; {CALLS}",
    "old_routine": last_is_in("shmem_barrier", "shmem_broadcast64"),
    "old_nreduce": last_passes("shmem_long_sum_to_all", "nreduce", 1, 2),
    "old_sync_array": f"PE 0: shmem_barrier (@): 2 {CYCLE} shmem_barrier (@) on the active set of PEs 0-1 for PE 1, which waits in shmem_barrier (@) on another active set of PEs 0-1 for PE 0; {SETS}",
    "old_set": f"PE 0: shmem_barrier (@): 2 {CYCLE} shmem_barrier (@) on the active set of PEs 0-1 for PE 1, which waits in shmem_barrier (@) on the active set of PEs 0-2 for PE 0; {SETS}",
    "two_teams": f"PE 0: shmem_barrier_all (@): 2 {CYCLE} shmem_barrier_all (@) on the team of PEs 0-3 for PE 1, which waits in shmem_team_sync (@) on the team of PEs 0-1 for PE 0; {TEAMS}",
    "teams_with_the_same_members": f"PE 0: shmem_team_sync (@): 2 {CYCLE} shmem_team_sync (@) on the team of PEs 0-1 for PE 1, which waits in shmem_team_sync (@) on another team of PEs 0-1 for PE 0; {TEAMS}",
    "ring_of_teams": f"PE 0: shmem_team_sync (@): 3 {CYCLE} shmem_team_sync (@) on the team of PEs 0-1 for PE 1, which waits in shmem_team_sync (@) on the team of PEs 1-2 for PE 2, which waits in shmem_team_sync (@) on the team of PEs 0,2 for PE 0; {TEAMS}",
    "early_finalize": "PE 0: shmem_barrier_all (@): this PE waits on the team of PEs 0-3 for PE 3, which has gone on to shmem_finalize (@); make the same collective calls on every member before ending",
    "inner_finalize": last_is_in("shmem_barrier_all", "shmem_finalize"),
    "result_too_long": f"PE *: shmem_long_fcollect (@): the destination is bytes 0 to 31 of the 8-byte block from shmem_malloc (@); {COUNT}",
    "collection_too_long": f"PE *: shmem_long_collect (@): the destination is bytes 0 to 23 of the 16-byte block from shmem_malloc (@); {COUNT}",
    "source_too_short": f"PE *: shmem_long_alltoalls (@): the source is bytes 480 to 535 of the 512-byte variable source; {COUNT}",
    "freed_source": f"PE *: shmem_long_sum_reduce (@): the source is in the 8-byte block from shmem_malloc (@), {FREED}",
    "overlap": "PE *: shmem_long_sum_reduce (@): the destination, byte 8 of variable dest, overlaps part of the source, variable dest; pass the same array as both, or separate ones",
}

LAST_USE = "destroy it after its last use"
GONE = "is in a space that was destroyed by shmem_space_destroy (@); destroy the space after its last use"
CONTEXT = "the context from shmem_ctx_create (@)"
PRIVATE = "is private and still exists; destroy it first, on the thread that made it"
SESSION = (
    "is still in the session from shmem_ctx_session_start (@); call shmem_ctx_session_stop first"
)
BOUND = "bound the context to another space; use a context that is bound to the target's space, or to none"
NOT_HELD = "shmem_clear_lock (@): this PE does not hold the lock, which is variable lock; clear a lock once, on the PE that set it"
HELD = "this PE has held or awaited the lock, which is variable lock, since"
ONE_AT_A_TIME = "clear it first, and let only one thread of a PE use it at a time"

HANDLES = {
    "destroyed_team": f"shmem_team_my_pe (@): the team from shmem_team_split_strided (@) was destroyed by shmem_team_destroy (@); {LAST_USE}",
    "translation_to_destroyed_team": f"shmem_team_translate_pe (@): the team from shmem_team_split_strided (@) was destroyed by shmem_team_destroy (@); {LAST_USE}",
    "destroyed_context": f"shmem_ctx_long_p (@): {CONTEXT} was destroyed by shmem_ctx_destroy (@); {LAST_USE}",
    "context_of_destroyed_team": f"shmem_ctx_fence (@): the context from shmem_team_create_ctx (@) was destroyed by shmem_team_destroy (@); {LAST_USE}",
    "destroyed_space": f"shmem_space_malloc (@): the space was destroyed by shmem_space_destroy (@); {LAST_USE}",
    "memory_of_destroyed_space": f"shmem_long_p (@): the destination on PE 0 {GONE}",
    "memory_of_replaced_space": f"shmem_long_p (@): the destination on PE 0 {GONE}",
    "local_memory_of_destroyed_space": f"shmem_long_get (@): the destination {GONE}",
    "private_context": f"shmem_ctx_long_atomic_inc (@): {CONTEXT} is private to thread *, and this is thread *; give each thread its own context, or leave out SHMEM_CTX_PRIVATE",
    "serialized_context": f"shmem_ctx_long_atomic_inc (@): {CONTEXT} is serialized, and threads * and * are using it at once; take a mutex around its calls, or leave out SHMEM_CTX_SERIALIZED",
    "private_context_outlives_team": f"shmem_team_destroy (@): the context from shmem_team_create_ctx (@) {PRIVATE}",
    "private_context_outlives_job": f"shmem_finalize (@): {CONTEXT} {PRIVATE}",
    "session_not_stopped": f"shmem_ctx_destroy (@): {CONTEXT} {SESSION}",
    "default_session_not_stopped": f"shmem_finalize (@): the default context {SESSION}",
    "session_without_configuration": "shmem_ctx_session_start (@): the mask names total_ops, and the configuration is NULL; pass one, or a mask of 0",
    "mistake_in_a_batch": f"shmem_long_atomic_add (@): the target on PE 0 is bytes 8 to 15 of the 8-byte block from shmem_malloc (@); {COUNT}",
    "bound_context": f"shmem_ctx_long_g (@): the target is the 8-byte block from shmem_malloc (@), and shmem_space_create_ctx (@) {BOUND}",
    "context_bound_later": f"shmem_ctx_long_put_signal (@): the target is the 8-byte block from shmem_space_malloc (@), and shmem_ctx_set_space (@) {BOUND}",
    "no_globals": "shmem_ctx_long_p (@): the target is variable word, and the context from shmem_space_create_ctx (@) promises to leave globals alone; use another context, or leave out SHMEM_CTX_NO_GLOBAL",
    "clear_free_lock": NOT_HELD,
    "clear_anothers_lock": NOT_HELD,
    "set_held_lock": f"shmem_set_lock (@): {HELD} shmem_test_lock (@); {ONE_AT_A_TIME}",
    "test_held_lock": f"shmem_test_lock (@): {HELD} shmem_set_lock (@); {ONE_AT_A_TIME}",
}

FILES = {"check_memory.c": MEMORY, "check_collectives.c": COLLECTIVES, "check_handles.c": HANDLES}
FAULTS = {case: file for file, cases in FILES.items() for case in cases}

# One for each way in which the checkers of different PEs talk, and for each kind of operation.
BETWEEN_NODES = (
    "put_past_end",
    "misaligned_atomic",
    "missed_barrier",
    "collection_too_long",
    "without_barriers",
    "old_set",
    "ring_of_teams",
    "early_finalize",
    "clear_anothers_lock",
)


def build(program, file):
    """At -O2, the compiler merges like calls, and turns one that ends a function into a jump."""
    return program(file, "-O1")


def pattern(file, case, message):
    """The regular expression for one line of a case's output."""
    lines = (PROGRAMS / file).read_text().splitlines()
    start = lines.index(f"CASE({case})")
    body = range(start, lines.index("}", start))

    def place(match):
        routine, nth = match[1], int(match[2] or 1)
        calls = [n for n, line in enumerate(lines) if f"{routine}(" in line]
        calls = [n for n in calls if n in body] or calls
        return f"{routine} ({file}:{calls[nth - 1] + 1})"

    line = re.sub(r"(\w+) \(@(\d?)\)", place, message)
    line = line if line.startswith("PE ") else f"PE 3: {line}"
    return re.escape(f"strata: {line}").replace(r"\*", r"\d+")


def assert_is_found(program, case, *options):
    file = FAULTS[case]
    result = oshrun(4, "--check", *options, build(program, file), case)
    assert result.returncode == 1, result.stderr
    expected = pattern(file, case, FILES[file][case])
    # A fault that every PE makes is reported once for each node.
    times = "+" if options and FILES[file][case].startswith("PE *") else ""
    said = re.sub(r"\Astrata: this machine has no card.*\n", "", result.stderr)
    assert re.fullmatch(f"({expected}\n){times}", said), result.stderr
