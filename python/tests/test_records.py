"""The records are the command's JSON, and a data frame takes them."""

import pickle
import subprocess
from fractions import Fraction
from pathlib import Path

import pandas
import pytest

import tazo
from tazo.records import Record

# These differ from run to run.
MEASURED = {"schema", "seconds", "peak_bytes"}

FAULTY_ACTIVITY = """@startuml
title Count
start
-> n = 0;
:divide;
-> n = 1 / n;
stop
@enduml
"""


def assert_same(ours, theirs):
    if isinstance(theirs, dict):
        assert isinstance(ours, Record) or list(ours) == list(theirs)
        for name in theirs.keys() - MEASURED:
            assert_same(ours[name], theirs[name])
    elif isinstance(theirs, list):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert (str(ours) if isinstance(ours, Fraction) else ours) == theirs


@pytest.mark.parametrize(
    ("file", "query", "ending"),
    [
        ("models/train-gate.xml", "E<> Train(1).Halted", "reached"),
        ("models/fischer.xml", "P(1).wait --> P(1).critical", None),
        ("models/fddi.xta", "E[] true", "loop"),
        ("small.xta", "A[] not (P.a && deadlock)", "deadlock"),
        ("small.xta", "E[] P.a", None),
        ("faulty.xta", "E<> P.c", "error"),
    ],
)
def test_an_answer_has_the_fields_of_the_json(document, file, query, ending):
    Path("faulty.xta").write_text(Path("small.xta").read_text().replace("n = N", "n = N / n"))
    answer = tazo.load(file, set={"N": 2}).verify(query, trace="shortest")
    (expected,) = document("verify", file, "-q", query, "--set=N=2", "--trace=shortest")["queries"]
    assert answer.trace.ending == (ending or expected["trace"]["ending"])
    assert_same(answer, expected)


def test_the_crud_check_has_the_fields_of_the_json(document):
    file, settings = "models/library/faulty.puml", "models/library/words.toml"
    report = tazo.crud(file, settings=settings)
    assert report.verdict == "fail"
    assert any(finding.trace for finding in report.findings)
    assert_same(report, document("crud", file, "--settings", settings))
    assert tazo.crud([Path("models/library/library.puml")]).verdict == "pass"


def test_the_timed_check_has_the_fields_of_the_json(document):
    files = ["models/coffee/machine.uml", "models/coffee/environment.uml"]
    query = "E<> CoffeeMachine.WeakCoffee"
    report = tazo.timed(files, query, times=True, trace="fastest")
    assert report.verdict == "pass"
    assert type(report.queries[0].run.steps[-1].time) is Fraction
    assert len(report.times) == 2
    assert_same(report, document("timed", *files, "-q", query, "--times", "--trace=fastest"))


def test_a_fault_in_an_activity_has_its_run(document):
    Path("count.puml").write_text(FAULTY_ACTIVITY)
    report = tazo.timed("count.puml")
    assert (report.verdict, report.fault.file) == ("error", "count.puml")
    assert_same(report, document("timed", "count.puml"))


def test_a_row_has_the_fields_of_the_json(command, document):
    Path("verifyta").symlink_to(command)
    options = {"trace": "some", "reference": "./verifyta", "fresh": True}
    (row,) = tazo.batch("small.xta", "E<> P.b", **options).rows
    assert (row.result, row.reference.verdict) == ("match", "satisfied")
    arguments = ["-q", "E<> P.b", "--trace=some", "--reference=./verifyta", "--fresh"]
    assert_same([row], document("batch", "small.xta", *arguments)["rows"])


def test_a_data_frame_takes_records_as_they_are():
    answers = tazo.load("small.xta").verify(["E<> P.b", "E<> P.c"], trace="some")
    frame = pandas.DataFrame(answers)
    assert frame["verdict"].tolist() == ["satisfied", "not-satisfied"]
    assert frame["stored"].dtype.kind == "i"
    assert (
        pandas.DataFrame(answers[0].trace.steps)["delay"].sum() == answers[0].trace.steps[0].delay
    )
    findings = tazo.crud("models/library/faulty.puml").findings
    assert pandas.DataFrame(findings)["line"].tolist() == [finding.line for finding in findings]


def test_a_record_is_plain_and_prints_as_the_command_does(command):
    answer = tazo.load("small.xta").verify("E<> P.b", trace="some")
    edge = answer.trace.steps[0].edges[0]
    assert edge.from_ == edge["from"] == "a"
    with pytest.raises(KeyError):
        edge["source"]
    copy = pickle.loads(pickle.dumps(answer))
    assert (copy, str(copy)) == (answer, str(answer))
    arguments = [command, "verify", "small.xta", "-q", "E<> P.b", "--trace=some"]
    printed = subprocess.run(arguments, capture_output=True, text=True).stdout
    assert str(answer)[str(answer).index("Witness") :] in printed
