"""Cross-compiles for AArch64. The libraries that ours needs are not installed for that CPU, so
this compiles against the host's headers, reads the barriers, and runs only what needs none."""

import functools
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BUILD, SOURCE, run, succeeded

COMPILER = "aarch64-linux-gnu-gcc"

pytestmark = pytest.mark.skipif(
    not (shutil.which(COMPILER) and shutil.which("qemu-aarch64")),
    reason="gcc-aarch64-linux-gnu or qemu-user is not installed",
)


@functools.cache
def flags():
    found = run(["pkg-config", "--cflags-only-I", "pmix", "hwloc"]).stdout.split()
    host = run(["cc", "-print-multiarch"]).stdout.strip()
    headers = [*(flag[2:] for flag in found), "/usr/include", f"/usr/include/{host}"]
    return [
        *("-std=c11", "-D_GNU_SOURCE", "-fno-strict-aliasing", "-fwrapv", "-fopenmp-simd"),
        *("-Wall", "-Wextra", "-Wshadow", "-Werror"),
        *(f"-I{folder}" for folder in (SOURCE / "include", SOURCE / "src", SOURCE, BUILD)),
        *(f"-idirafter{folder}" for folder in headers),
        *(
            f'-DSTRATA_{name}="x"'
            for name in "BINDIR LIBDIR LIBEXECDIR INCLUDEDIR COMPILER".split()
        ),
    ]


def cross_compile(*arguments):
    return succeeded(run([COMPILER, *flags(), *arguments], cwd=SOURCE, timeout=900)).stdout


def test_all_that_this_machine_built_compiles():
    def was_built(source):
        built = BUILD / source.relative_to(SOURCE).parent
        return any(built.glob(f"*-{source.stem}.*o")) or any(built.glob(f"{source.stem}.*o"))

    folders = ("src", "spaces", "transports")
    sources = [path for name in folders for path in (SOURCE / name).rglob("*.c") if was_built(path)]
    assert len(sources) > 100
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda source: cross_compile("-c", source, "-o", os.devnull), sources))


@functools.cache
def assembly_of(source):
    return cross_compile("-O2", "-mno-outline-atomics", "-S", source, "-o", "-")


# x86 orders nearly everything by itself, so only here would a missing barrier show.
@pytest.mark.parametrize(
    ("source", "function", "instructions"),
    [
        ("src/api/contexts.c", "pshmem_fence", [r"dmb\s+ish$"]),
        ("src/api/contexts.c", "pshmem_quiet", [r"dmb\s+ish$"]),
        ("src/core/context.c", "strata_ctx_fence", [r"dmb\s+ish$"]),
        ("src/core/context.c", "strata_ctx_quiet_pes", [r"dmb\s+ish$"]),
        ("src/core/operations.c", "strata_put_signal", [r"stlr\s", r"stlxr\s"]),
        ("src/api/sync.c", "pshmem_long_wait_until", [r"ldar\s"]),
        ("src/core/tree.c", "strata_tree_sync", [r"ldaxr\s", r"stlxr\s", r"ldar\s"]),
        ("src/core/lock.c", "strata_lock_set", [r"ldaxr\s", r"ldar\s"]),
        ("src/core/lock.c", "strata_lock_clear", [r"stlxr\s"]),
        ("src/core/batch.c", "strata_batch_hold", [r"ldaxr\s", r"stlr\s"]),
        ("spaces/pool/lines.c", "strata_lines_write_back", [r"dc cvac", r"dsb sy"]),
        ("spaces/pool/lines.c", "strata_lines_invalidate", [r"dc civac", r"dsb sy"]),
    ],
)
def test_barriers(source, function, instructions):
    body = re.search(rf"^{function}:$.*?\.size\s+{function},", assembly_of(source), re.M | re.S)[0]
    for instruction in instructions:
        assert re.search(instruction, body, re.M), f"{function} lacks {instruction}"


@pytest.fixture(scope="module")
def primitives(tmp_path_factory):
    program = tmp_path_factory.mktemp("aarch64") / "primitives"
    sources = ["src/collectives/kernels.c", "spaces/pool/lines.c", "transports/shm/copy.c"]
    sources += ["src/base/system.c", "src/base/text.c", "tests/portability/programs/primitives.c"]
    cross_compile(
        "-O1", "-static", "-ffunction-sections", "-Wl,--gc-sections", *sources, "-o", program
    )
    return program


# The A64FX has lines of 256 bytes, which the format of pools does not allow for.
@pytest.mark.parametrize(
    ("cpu", "verdict"), [("cortex-a53", "are"), ("neoverse-n1", "are"), ("a64fx", "are not")]
)
def test_kernels_atomics_and_cache_lines(primitives, cpu, verdict):
    result = succeeded(run(["qemu-aarch64", "-cpu", cpu, primitives]))
    assert result.stdout == f"lines {verdict} managed\n"
