"""The three hash workloads, held against hashlib and RFC 1321, and their --input files."""

import bisect
import hashlib
import itertools
import re

import pytest
from driving import artifacts, sets

MIB = 1 << 20

# RFC 1321's test suite, but for the empty message, which a file cannot hold as a record.
RFC_1321 = {
    b"a": "0cc175b9c0f1b6a831c399e269772661",
    b"abc": "900150983cd24fb0d6963f7d28e17f72",
    b"message digest": "f96b697d7cb7938d525a2f31aaf161d0",
    b"abcdefghijklmnopqrstuvwxyz": "c3fcd3d76192e4007dfb496cca67e13b",
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789": (
        "d174ab98d277d9f5a5611c2c9f419d9f"
    ),
    b"1234567890" * 8: "57edf4a22be3c955ac49da2e2107b67a",
}


def md5(record):
    return hashlib.md5(record, usedforsecurity=False).hexdigest()


def save(gpugauge, contents):
    (gpugauge.folder / "records.txt").write_bytes(contents)
    return "--input", "records.txt"


def lines(gpugauge, workload, device, *options):
    """For each implementation, the lines of each of its artifacts."""
    return [
        {name: path.read_bytes().split(b"\n")[:-1] for name, path in paths.items()}
        for paths in artifacts(gpugauge, workload, device, *options)
    ]


def listing(records):
    digests = [md5(record) for record in records]
    signs = ["-"] + ["=<>"[(a < b) + 2 * (a > b)] for a, b in itertools.pairwise(digests)]
    fields = zip(digests, signs, records, strict=True)
    return [f"{digest}\t{sign}\t".encode() + record for digest, sign, record in fields]


def test_md5_gives_the_answers_of_rfc_1321(gpugauge, device):
    for files in lines(gpugauge, "hash-compare", device, *save(gpugauge, b"\n".join(RFC_1321))):
        assert [line[:32].decode() for line in files["output"]] == list(RFC_1321.values())


def test_md5_of_every_length_at_every_alignment(gpugauge, device):
    every_byte = bytes(value for value in range(255, -1, -1) if value not in b"\r\n")
    records, offset = [], 0
    for length in [*range(1, 131), 100_000]:
        for alignment in range(4):
            filler = b"x" * (4 + (alignment - offset) % 4)
            records += [filler, (every_byte * 400)[length % 7 :][:length]]
            offset += len(filler) + length
    records += [b"\0", b"\0", b"tab\tand\rreturn", b"\x80" * MIB]
    for files in lines(gpugauge, "hash-compare", device, *save(gpugauge, b"\n".join(records))):
        assert files["output"] == listing(records)


SHAPES = {
    "all equal": lambda i: "same",
    "half equal": lambda i: i if i % 2 else "same",
    "in threes": lambda i: i % 2003,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_sort_and_tree_with_equal_records(gpugauge, device, shape):
    records = [str(SHAPES[shape](i)).encode() for i in range(6007)]
    digests = [md5(record) for record in records]
    options = save(gpugauge, b"\n".join(records))
    for files in lines(gpugauge, "hash-sort", device, *options):
        assert [int(line) for line in files["output"]] == sorted(
            range(6007), key=digests.__getitem__
        )

    ranked, stored = sorted(digests), set(digests)
    for files in lines(gpugauge, "hash-tree", device, *options):
        queries = [line.decode() for line in files["queries"]]
        answers = [bisect.bisect_left(ranked, each) if each in stored else -1 for each in queries]
        assert [int(line) for line in files["output"]] == answers
        assert answers.count(-1) / len(answers) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("duplicates", [0, 0.25, 1])
def test_generated_records_are_addresses_with_the_share_of_repeats(gpugauge, duplicates):
    [files] = lines(gpugauge, "hash-compare", "cpu", *sets("n=20000", f"duplicates={duplicates}"))
    records = files["input"]
    assert files["output"] == listing(records)
    assert all(re.fullmatch(rb"[a-z]+\d+@example\.(com|net|org)", each) for each in records)
    assert {len(each) for each in records} <= set(range(15, 36))
    assert 1 - len(set(records)) / 20000 == pytest.approx(duplicates, abs=0.01 * duplicates**0.5)
    assert any(b"\t=\t" in line for line in files["output"]) == (duplicates > 0)


def test_a_file_gives_one_result_however_it_was_saved(gpugauge):
    records = ["zoë@example.org".encode(), b" kept blanks ", b"b@example.com"]
    forms = [
        b"\n".join(records) + b"\n",
        b"\n".join(records),
        b"\r\n".join(records) + b"\r\n",
        b"\xef\xbb\xbf" + b"\r\n".join(records),
        b"\xef\xbb\xbf\n\r\n" + b"\n\r\n\n".join(records) + b"\n\n",
    ]
    names = set()
    for form in forms:
        options = (*save(gpugauge, form), "--device", "cpu", "--no-timing", "--artifacts", "a")
        [result] = gpugauge.run("hash-compare", *options)["results"]
        output = gpugauge.folder / result["artifacts"]["output"]
        assert output.read_bytes().splitlines() == listing(records)
        names.add(result["case"])
    [name] = names
    assert re.fullmatch(r"hash-compare/n=3,input=[0-9a-f]+/cpu/openssl", name)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        pytest.param(b"", "empty", id="empty"),
        pytest.param(b"\xef\xbb\xbf\r\n\n", "empty", id="empty lines"),
        pytest.param(b"a\n\n" + b"x" * (MIB + 1), "line 3 has 1048577 bytes", id="long"),
        pytest.param("a\r\nb\r\n".encode("utf-16"), "UTF-16", id="utf-16"),
        pytest.param(b"a\rb\r", "CR alone", id="cr"),
    ],
)
def test_unfit_files_are_refused(gpugauge, contents, cause):
    message = gpugauge.refused("run", "hash-sort", *save(gpugauge, contents))
    assert "records.txt" in message
    assert cause in message


def test_a_folder_is_refused(gpugauge):
    assert "regular file" in gpugauge.refused("run", "hash-tree", "--input", ".")
