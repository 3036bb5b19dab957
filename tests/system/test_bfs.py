"""The breadth-first search example, against a search written here."""

import bz2
import gzip
import lzma
import random
import re
from collections import defaultdict

import pytest

from harness import BUILD, oshrun, succeeded

BFS = BUILD / "examples/bfs/bfs"

# A triangle with a tail, and an edge out of reach.
EDGES = [(1, 2), (2, 3), (3, 1), (30, 3), (8, 9)]


def distances(edges, source=None):
    neighbours = defaultdict(set)
    for one, other in edges:
        neighbours[str(one)].add(str(other))
        neighbours[str(other)].add(str(one))
    found = dict.fromkeys(neighbours, -1)
    level, frontier = 0, {str(edges[0][0] if source is None else source)}
    while frontier:
        found.update(dict.fromkeys(frontier, level))
        frontier = {far for near in frontier for far in neighbours[near] if found[far] < 0}
        level += 1
    return found


def rows(form, edges=EDGES):
    return "".join(form.format(*edge, row=row) for row, edge in enumerate(edges))


def pairs(path):
    return [tuple(line.split("\t")) for line in path.read_text().splitlines()]


@pytest.fixture
def graph_file(tmp_path):
    def write(content, name="graph.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def search(tmp_path):
    """search(PES, *ARGUMENTS) returns the distances that bfs wrote, and what it printed."""

    def run(pes, *arguments, **options):
        out = tmp_path / "distances"
        result = oshrun(pes, BFS, "--repeat", 2, "--distances", out, *arguments, **options)
        assert succeeded(result).stderr == ""
        return {name: int(distance) for name, distance in pairs(out)}, result.stdout

    return run


def refusal(*arguments, **options):
    """The one message of a run that must fail."""
    result = oshrun(2, BFS, *arguments, **options)
    assert result.returncode in (1, 2), result.stderr
    [message] = [line for line in result.stderr.splitlines() if not line.startswith("oshrun:")]
    return message


@pytest.mark.parametrize("pes", [1, 2, 3, 7])
def test_a_generated_graph(search, tmp_path, pes):
    found, printed = search(pes, "--scale", 11, "--edges", tmp_path / "edges")
    edges = pairs(tmp_path / "edges")
    assert len(edges) == 16 << 11
    assert found == distances(edges)
    reached = sum(distance >= 0 for distance in found.values())
    crossed = sum(found[one] >= 0 for one, _ in edges)
    assert f"{len(found)} vertices, {len(edges)} edges" in printed
    assert f"{reached} vertices and {crossed} edges from vertex {edges[0][0]}," in printed
    assert f"to depth {max(found.values())}\n" in printed


def test_the_seed_alone_decides_the_graph(search, tmp_path):
    def generate(pes, seed):
        search(pes, "--scale", 6, "--seed", seed, "--edges", tmp_path / "edges")
        return pairs(tmp_path / "edges")

    assert generate(1, 5) == generate(3, 5) != generate(1, 6)


def clique(vertices):
    return [(one, other) for one in vertices for other in vertices if one < other]


def sparse(seed):
    chance = random.Random(seed)
    names = [chance.getrandbits(chance.choice([16, 40, 70])) for _ in range(3000)]
    return [(chance.choice(names), chance.choice(names)) for _ in range(4000)]


SHAPES = {
    "loop": [(4, 4)],
    "one edge": [(0, 1)],
    "path": [(vertex, vertex + 1) for vertex in range(200)],
    "star that fills its blocks": [(vertex, 0) for vertex in range(1, 640)],
    "grid": [(v, v + step) for v in range(900) for step in (1, 30) if step > 1 or v % 30 < 29],
    # The search changes direction four times.
    "dumbbell": clique(range(40)) + [(v, v + 1) for v in range(39, 60)] + clique(range(60, 90)),
    "sparse with huge names": sparse(1),
}


@pytest.mark.parametrize("pes", [2, 5])
@pytest.mark.parametrize("shape", SHAPES)
def test_shapes(search, graph_file, shape, pes):
    edges = SHAPES[shape]
    assert search(pes, graph_file(rows("{} {}\n", edges)))[0] == distances(edges)


BANNER = "%%MatrixMarket matrix coordinate real symmetric\n"
FORMATS = {
    "SNAP": "# Nodes: 6 Edges: 5\n# FromNodeId\tToNodeId\n" + rows("{}\t{}\n"),
    "KONECT": "% sym positive\n% 5 6 6\n" + rows("{} {}  1 1262304000 \n"),
    "Matrix Market": BANNER + "% note\n30 30 5\n" + rows("{} {} -1.5e3\n"),
    "Network Repository": BANNER[1:] + "30 30 5\n" + rows("{} {}\n"),
    "Excel": '\ufeff"Source","Target"\r\n' + rows('"{}","{}"\r\n') + ",\r\n",
    "mark before a digit": "\ufeff" + rows("{},{}\n"),
    "decimal commas": "sep=;\nMy graph;;\n\nvon;nach;Gewicht\n" + rows("{};{};0,5\n"),
    "spaces and decimal commas": rows("{} {} 0,5\n"),
    "pandas": ",u,v\n" + rows("{row},{}.0,{}.0\n"),
    "pandas with tabs": "\tu\tv\n" + rows("{row}\t{}\t{}\n"),
    "titled columns": "id,weight,Target Node,source_id\n" + rows("{row},,{1},{0}\n"),
    "titles of two words": "from node  to node\n" + rows("{}  {}\n"),
    "quoted labels": "label,from,to\n" + rows('"a, ""b""\n5,6",{},{}\n'),
    "text before the vertices": "kind label from weight to\n" + rows("road A1 {} 7 {}\n"),
    "NetworkX": rows("{} {} {{'weight': 3, 'colour': 'red'}}\n"),
    "NumPy": rows("{:.18e} {:.18e}\n"),
    "aligned": rows("\t{:4}\t\t{:03}\n\n"),
    "padded commas": rows(" {} , {} \n"),
    "carriage returns": rows("{} {}\r"),
    "no final newline": rows("{} {}\n").rstrip(),
    "UTF-16": rows("{}\t{}\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMATS)
def test_formats(search, graph_file, form):
    assert search(1, graph_file(FORMATS[form]))[0] == distances(EDGES)


def test_an_mtx_file_needs_no_banner(search, graph_file):
    assert search(1, graph_file("30 30 5\n" + rows("{} {}\n"), "g.mtx"))[0] == distances(EDGES)


@pytest.mark.parametrize("head", ["% bip unweighted\n", BANNER + "30 9 5\n"])
def test_the_sides_of_a_bipartite_graph_stay_apart(search, graph_file, head):
    expected = distances([(one, f"b{other}") for one, other in EDGES])
    assert search(2, graph_file(head + rows("{} {}\n")))[0] == expected


def test_names_and_a_skipped_header(search, graph_file):
    path = graph_file('a,b\nNew York,"Paris, TX"\n007,New York\nZürich,7\n')
    found, _ = search(2, "--names", "--skip", 1, "--source", "007", path)
    assert found == {"007": 0, "New York": 1, "Paris, TX": 2, "Zürich": -1, "7": -1}


def test_standard_input_and_a_chosen_source(search):
    assert search(2, "--source", "030", "-", stdin=rows("{} {}\n"))[0] == distances(EDGES, 30)


BAD_FILES = {
    "word": ("# note\r\n1 2\r\n\r\n3 x\r\n", 'line 4: "x" is not a plain whole number'),
    "slip in the first row": ("1 2x\n3 4\n", 'line 1: "2x" is not a plain whole number'),
    "negative": ("-1 -2\n3 4\n", 'line 1: "-1" is not a plain whole number'),
    "rounded by a spreadsheet": ("1,2\n1.2E+17,3\n", 'line 2: "1.2E+17" is not'),
    "thousands": ("1;2\n1,234;2,345\n", "line 2: "),
    "perhaps thousands": ("1;2\n3;1.000\n", 'line 2: "1.000" is not'),
    "spreadsheet's error": ("1,2\n#REF!,3\n", "line 2: #REF! is a spreadsheet's error"),
    "one vertex": ("1 2\n3\n", "line 2: column 2 is empty"),
    "empty cell": ("u\tv\tw\n1\t\t5\n", "line 2: column 2 is empty"),
    "open quote": ('1,2\n3,4,"x\n5,6\n', "line 2: a quote is never closed"),
    "after a cell of two lines": ('1,2,"a\nb"\n3,x\n', "line 3: "),
    "names": ("ann bob\n" * 9, "--names"),
    "empty": ("", "has no edges"),
    "cut short": (BANNER + "9 9 3\n1 2\n", "after 1 of the 3 entries"),
    "dense": ("%%MatrixMarket matrix array real general\n2 2\n", "coordinate format"),
    "gzip": (gzip.compress(b"1 2\n"), "gzip -dc FILE | oshrun -np 2 bfs -"),
    "bzip2": (bz2.compress(b"1 2\n"), "bzip2 -dc FILE"),
    "xz": (lzma.compress(b"1 2\n"), "xz -dc FILE"),
    "binary": (bytes(range(256)), "is not a text file"),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_gets_one_message(graph_file, fault):
    content, cause = BAD_FILES[fault]
    path = graph_file(content)
    message = refusal(path)
    assert message.startswith(f"bfs: {path}")
    assert cause in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.txt", "cannot open missing.txt: No such file"),
        (".", "cannot read .: Is a directory"),
        ("--scale 31", '--scale takes a whole number from 1 to 30, not "31"'),
        ("--scale", "--scale needs a value"),
        ("--fast", "there is no option --fast"),
        ("--seed 2 file", "not both"),
        ("--scale 4 --source 99", 'no edge touches the vertex "99"'),
        ("--scale 4 --distances /dev/full", "cannot write /dev/full"),
    ],
)
def test_a_bad_command_line_gets_one_message(arguments, cause):
    assert cause in refusal(*arguments.split())


def test_it_reports_where_each_space_landed(search):
    _, printed = search(3, "--scale", 8, env={"SHMEM_SYMMETRIC_PARTITION1": "size=24M"})
    assert re.search(r"^graph +[\d.]+ MiB of DDR.* KiB pages \(.*PEs? 0", printed, re.M)
    assert re.search(r"^frontier +[\d.]+ MiB of (DDR|HBM)", printed, re.M)
    assert re.search(r"^distances +24.00 MiB of ", printed, re.M)
    assert re.search(r"on 3 PEs: [\d.]+ million edges a second", printed)


def test_a_small_partition_is_refused_with_a_size_that_works(search):
    env = {"SHMEM_SYMMETRIC_PARTITION1": "size=4K", "SHMEM_WARN_WHEN_FULL": "0"}
    message = refusal("--scale", 13, env=env)
    name, _, value = message.split("; set ")[1].partition("=")
    assert search(2, "--scale", 13, env={name: value})[0]
