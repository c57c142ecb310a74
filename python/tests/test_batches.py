"""Batches, whose workers are this interpreter."""

import os
import subprocess
from pathlib import Path

import pandas
import pytest

import tazo


def test_a_sweep_gives_a_row_for_each_value_and_counts_them():
    shown = []
    report = tazo.batch("small.xta", "sup: n", set={"N": range(2, 5)}, progress=shown.append)
    frame = pandas.DataFrame(report.rows)
    assert frame["constants"].tolist() == [{"N": 2}, {"N": 3}, {"N": 4}]
    assert frame["values"].tolist() == [["2"], ["3"], ["4"]]
    assert [(it.done, it.total) for it in shown] == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert (report.status, report.complete) == (0, True)
    assert "3 rows: 3 unchecked" in str(report)


def test_rows_are_judged_against_a_manifest_and_its_exceptions():
    Path("rows.csv").write_text(
        "model,query,expected\nsmall.xta,E<> P.b,true\nsmall.xta,E<> P.c,true\n"
        "endless.xta,E<> false,false\n"
    )
    Path("except.csv").write_text("model,reason\nendless.xta,too large\nother.xta,gone\n")
    with pytest.warns(tazo.InputWarning, match="other.xta fits no row") as caught:
        report = tazo.batch(["rows.csv"], exceptions="except.csv", jobs=1, separate=True)
    assert caught[0].filename == __file__
    assert [row.result for row in report.rows] == ["match", "mismatch", "skipped"]
    assert report.status == 1


def test_python_and_the_command_resume_each_others_rows(document):
    def resumed(**options):
        return [
            it.resumed
            for it in tazo.batch("small.xta", "E<> P.b", results="r.jsonl", **options).rows
        ]

    assert resumed() == [False]
    assert document("batch", "small.xta", "-q", "E<> P.b", "--results=r.jsonl")["rows"][0][
        "resumed"
    ]
    assert resumed() == [True]
    assert resumed(fresh=True) == [False]


def test_a_limit_holds_for_each_row():
    rows = tazo.batch(["endless.xta", "small.xta"], "E<> false", time_limit=3).rows
    assert [(row.verdict, row.stopped) for row in rows] == [
        ("unknown", "time-limit"),
        ("not-satisfied", None),
    ]


def test_a_worker_imports_nothing_from_the_working_folder(command):
    for name in ["tazo.py", "_native.py", "signal.py"]:
        Path(name).write_text("raise SystemExit('the wrong module')")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    arguments = [command, "batch", "small.xta", "-q", "E<> P.b"]
    assert subprocess.run(arguments, env=environment, capture_output=True).returncode == 0


def test_a_row_says_why_its_checkpoint_was_not_saved():
    tazo.batch("small.xta", "E<> P.b", results="r.jsonl")
    results = Path("r.jsonl")
    results.write_text(results.read_text().replace('"shared":', '"unsaved":"no room","shared":'))
    assert tazo.batch("small.xta", "E<> P.b", results="r.jsonl").rows[0].unsaved == "no room"
