"""Writing and checking certificates."""

from pathlib import Path

import pytest

import tazo


def test_a_certificate_is_accepted_for_its_model_and_not_for_another(document):
    model = tazo.load("models/fischer.xml", set={"N": 3})
    safe, reached = model.verify(["A[] not deadlock", "E<> P(3).critical"], certificate="f.cert")
    assert (safe.certificate.evidence, safe.certificate.states) == ("states", safe.stored)
    assert (reached.certificate.evidence, reached.trace) == ("trace", None)
    assert "symmetry" in safe.certificate.switched_off

    report = model.certify("f.cert", threads=1)
    assert report
    expected = document("certify", "models/fischer.xml", "f.cert")["claims"]
    assert [claim.formula for claim in report.claims] == [claim["formula"] for claim in expected]
    assert all(claim.constants == {"N": 3} for claim in report.claims)
    assert not model.certify(Path("f.cert"), "A[] not P(1).wait")

    other = tazo.load("models/fischer.xml", set={"N": 4}).certify("f.cert")
    assert not other
    assert "another model" in str(other)


def test_a_certificate_replaces_no_model_and_a_model_is_no_certificate():
    model = tazo.load("small.xta")
    with pytest.raises(tazo.InputError, match="holds a model"):
        model.verify("E<> P.b", certificate="small.xta")
    with pytest.raises(tazo.InputError, match="no certificate"):
        model.certify("small.xta")


def test_a_batch_certifies():
    report = tazo.batch("small.xta", ["E<> P.b", "A<> P.b"], certify=True)
    assert [row.certificate.certified for row in report.rows] == [True, False]
