"""Loading and verifying."""

import os
import threading
from fractions import Fraction
from pathlib import Path

import pytest

import tazo


def test_a_constant_is_set_and_a_trace_is_given():
    model = tazo.load("models/fischer.xml", set={"N": 3})
    result = model.verify("E<> P(3).critical", trace="shortest")
    assert result.verdict == "satisfied"
    assert f"{result.verdict}" == "satisfied"
    assert result.constants == {"N": 3}
    assert [step.edges[0].to for step in result.trace.steps] == ["request", "wait", "critical"]
    assert list(result.trace.initial.locations) == ["P(1)", "P(2)", "P(3)"]


def test_times_are_exact_fractions():
    (step,) = tazo.load("small.xta").verify("E<> P.b", trace="some").trace.steps
    assert type(step.delay) is Fraction
    assert 1 < step.delay < 2
    assert step.state.clocks == {"P.x": step.delay}


@pytest.mark.parametrize(
    ("file", "format", "goal"),
    [
        ("models/fischer.xml", None, "P(1).critical"),
        ("models/fischer-faulty.xta", None, "P(1).critical"),
        ("models/fischer.tck", "tck", "P3.critical"),
    ],
)
def test_a_string_is_read_as_its_file_is(file, format, goal):
    expected = tazo.load(Path(file)).verify(f"E<> {goal}", trace="shortest").trace
    for contents in [Path(file).read_text(), Path(file).read_bytes()]:
        model = tazo.loads(contents, format, name=file)
        assert model.verify(f"E<> {goal}", trace="shortest").trace == expected


def test_a_string_keeps_its_letters_whatever_encoding_it_declares():
    text = (
        '<?xml version="1.0" encoding="ISO-8859-1"?><nta><declaration>/* é */ int n = nowhere;'
        "</declaration><system>system P;</system></nta>"
    )
    with pytest.raises(tazo.InputError, match="é") as raised:
        tazo.loads(text)
    assert raised.value.column == text.index("nowhere") + 1


def test_many_queries_are_answered_in_order_even_if_one_is_faulty():
    queries = ["E<> P.b", "E<> P.c", "E<> P.d", "Pr[<=1](<> P.b)", "sup: n"]
    answers = tazo.load("small.xta", set={"N": 7}).verify(iter(queries))
    assert [answer.formula for answer in answers] == queries
    verdicts = ["satisfied", "not-satisfied", "error", "unsupported", "satisfied"]
    assert [answer.verdict for answer in answers] == verdicts
    assert answers[2].position == tazo.records.Position(file="<query>", line=1, column=7)
    assert answers[4].values == ["7"]


def test_a_model_has_its_own_queries_or_those_beside_it_or_those_of_a_file():
    assert {answer.verdict for answer in tazo.load("models/train-gate.xml").verify()} == {
        "satisfied"
    }
    Path("small.q").write_text("E<> P.b\n")
    Path("other.q").write_text("E<> P.c\n")
    model = tazo.load("small.xta")
    asked = model.verify("E<> P.a", query_file="other.q")
    assert [answer.formula for answer in asked] == ["E<> P.c", "E<> P.a"]
    os.chdir("models")
    assert [answer.formula for answer in model.verify()] == ["E<> P.b"]
    assert model.verify([]) == []


def test_the_options_reach_the_search():
    model, query = tazo.load("models/fischer.xml", set={"N": 4}), "A[] not deadlock"
    plain = model.verify(query, reduce="none", threads=1, order="bfs", seed=3)
    reduced = model.verify(query, reduce=["symmetry"])
    assert (plain.reductions, [it.name for it in reduced.reductions]) == ([], ["symmetry"])
    assert reduced.stored < plain.stored
    assert not all(it.used for it in model.verify(query, explain_reductions=True).reductions)


def test_the_rule_for_overflow_is_the_models():
    text = "int[0, 2147483647] n = 2147483647; process P() { state a; init a; } system P;"
    wrapped = tazo.loads(text).verify("E<> n + 1 < 0")
    assert wrapped.verdict == "satisfied"
    assert "wraps" in wrapped.warning.message
    assert tazo.loads(text, overflow="error").verify("E<> n + 1 < 0").verdict == "error"


@pytest.mark.parametrize(
    ("limit", "stopped"),
    [({"time_limit": 0.2}, "time-limit"), ({"memory_limit": "1M"}, "memory-limit")],
)
def test_a_limit_leaves_a_query_unknown(limit, stopped):
    answer = tazo.load("endless.xta").verify("E<> false", **limit)
    assert (answer.verdict, answer.stopped) == ("unknown", stopped)


def test_what_may_be_a_slip_is_a_warning_at_the_call():
    text = "system:s\nclock:1:x\nprocess:P\nlocation:P:a{initial: : invariant: x > 1}\n"
    with pytest.warns(tazo.InputWarning, match="no initial state") as caught:
        model = tazo.loads(text, "tck")
    assert caught[0].filename == __file__
    assert [warning.line for warning in model.warnings] == [4]


def test_a_deep_expression_needs_no_stack_of_the_caller():
    deep, verdicts = "-(" * 190 + "n" + ")" * 190 + " == 0", []
    text = Path("small.xta").read_text().replace("x > 1", deep)

    def work():
        verdicts.append(tazo.loads(text).verify(f"E<> P.a && {deep}", threads=1).verdict)

    usual = threading.stack_size(64 << 10)
    try:
        thread = threading.Thread(target=work)
        thread.start()
    finally:
        threading.stack_size(usual)
    thread.join()
    assert verdicts == ["satisfied"]


def test_a_search_goes_on_from_its_checkpoint_and_another_is_refused(tmp_path):
    model, folder = tazo.load("models/fischer.xml", set={"N": 3}), tmp_path / "saved"
    first, again = (model.verify("A[] not deadlock", checkpoint=folder) for _ in range(2))
    assert again.verdict == "satisfied"
    assert (again.explored, again.stored) == (first.explored, first.stored)
    with pytest.raises(tazo.InputError, match="other queries"):
        model.verify("E<> P(1).critical", checkpoint=folder)
