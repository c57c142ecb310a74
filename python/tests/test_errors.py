"""Typed errors with positions."""

import pickle
from pathlib import Path

import pytest

import tazo


@pytest.mark.parametrize(
    ("old", "new", "kind", "line", "column"),
    [
        ("int n;", "int n", tazo.ParseError, 3, 1),
        ("n = N", "m = N", tazo.InputError, 7, 49),
        ("clock x;", "hybrid clock x;", tazo.UnsupportedError, 7, 26),
    ],
)
def test_a_fault_in_a_model_has_its_kind_and_position(old, new, kind, line, column):
    text = Path("small.xta").read_text().replace(old, new)
    with pytest.raises(tazo.InputError) as raised:
        tazo.loads(text, name="m.xta")
    for error in [raised.value, pickle.loads(pickle.dumps(raised.value))]:
        assert (type(error), error.file, error.line, error.column) == (kind, "m.xta", line, column)
        assert error.message.startswith(f"m.xta:{line}:{column}: ")
        assert text.splitlines()[line - 1] in str(error)


def test_one_query_that_does_not_compile_raises_and_leaves_the_model_usable():
    model = tazo.load("small.xta")
    with pytest.raises(tazo.InputError, match="`d` is not a location") as raised:
        model.verify("E<> P.d")
    assert (raised.value.file, raised.value.line, raised.value.column) == ("<query>", 1, 7)
    with pytest.raises(tazo.ParseError):
        model.verify("E<> (")
    assert model.verify("E<> P.b").verdict == "satisfied"


def test_an_invalid_evaluation_is_a_verdict_with_a_trace():
    answer = tazo.load("small.xta").verify("E<> 1 / (n - 1) == 7")
    assert (answer.verdict, answer.expression) == ("error", "1 / (n - 1)")
    assert answer.trace.ending == "error"


@pytest.mark.parametrize("read", [tazo.load, tazo.crud, tazo.timed, tazo.batch])
def test_a_missing_file_is_an_os_error(read):
    with pytest.raises(tazo.FileError, match="missing") as raised:
        read("missing")
    assert isinstance(raised.value, OSError)
    assert (raised.value.file, raised.value.line) == ("missing", None)


def test_a_fault_in_a_manifest_has_its_line():
    Path("rows.tsv").write_text("model\tquery\texpected\nsmall.xta\tE<> P.b\tperhaps\n")
    with pytest.raises(tazo.InputError, match="`perhaps` is no result") as raised:
        tazo.batch("rows.tsv")
    assert (raised.value.file, raised.value.line) == ("rows.tsv", 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("threads", 0),
        ("order", "best"),
        ("reduce", "all"),
        ("trace", True),
        ("time_limit", float("nan")),
        ("time_limit", -1),
        ("memory_limit", 512),
        ("seed", -1),
    ],
)
def test_an_invalid_option_is_a_value_error_that_names_it(name, value):
    with pytest.raises(tazo.UsageError, match=f"for {name}: give") as raised:
        tazo.load("small.xta").verify("E<> P.b", **{name: value})
    assert isinstance(raised.value, ValueError)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: tazo.load("small.xta", set={"M": 1}), tazo.InputError, "`M`"),
        (lambda: tazo.load("small.xta", set={"N": 2**31}), tazo.UsageError, "32-bit"),
        (lambda: tazo.load("small.xta", set={"N": 1.5}), TypeError, "float"),
        (lambda: tazo.load("small.xta", overflow="saturate"), tazo.UsageError, "wrap, error"),
        (lambda: tazo.loads("", "dot"), tazo.UsageError, "xml, xta"),
        (lambda: tazo.load("small.xta").verify(" "), tazo.UsageError, "empty"),
        (lambda: tazo.load("small.xta").verify("E<> P.b", thread=1), TypeError, "'thread'"),
        (lambda: tazo.crud("models/library/library.puml", trace="some"), TypeError, "'trace'"),
        (lambda: tazo.timed("models/coffee/machine.puml", tokens=0), tazo.UsageError, "1 to 100"),
        (lambda: tazo.timed([]), tazo.UsageError, "at least one"),
        (lambda: tazo.batch("models", set={"N": range(10**9)}), tazo.UsageError, "at most"),
        (lambda: tazo.batch("models", slurm_args=["-N1"]), tazo.UsageError, "slurm=True"),
    ],
)
def test_a_bad_argument_is_refused(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
