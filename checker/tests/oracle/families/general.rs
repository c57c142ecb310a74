//! Networks that draw on the whole language.

use crate::campaign::campaign;
use crate::generate;

#[test]
fn networks_agree_with_their_region_graphs() {
    let tally = campaign(generate::case, 300);
    for what in [
        "verdicts Satisfied",
        "verdicts NotSatisfied",
        "verdicts with stopwatches",
        "values",
        "errors",
        "answers with wrapped results",
        "answers with walks",
        "walks that end in a deadlock",
        "walks that end in a loop",
        "walks that end in waiting",
        "searches resumed from a checkpoint",
        "answers from several ranks",
        "certified by states",
        "certified by a run",
        "networks with ballast",
        "networks read as UppaalXta",
        "networks read as UppaalXml",
        "shortest traces",
        "fastest traces",
        "traces that end in a deadlock",
        "traces that end in a loop",
        "traces that end in a Zeno loop",
        "traces that end in waiting",
    ] {
        assert!(tally.of(what) > 0, "no {what}");
    }
}

#[test]
fn networks_with_more_clocks_and_negative_and_wrapping_values_agree_too() {
    let tally = campaign(generate::wide_case, 60);
    for what in [
        "networks",
        "networks too large for a region graph",
        "answers with wrapped results",
        "certified by states",
    ] {
        assert!(tally.of(what) > 0, "no {what}");
    }
}

#[test]
fn networks_in_the_format_of_tchecker_agree_too() {
    let tally = campaign(generate::tchecker_case, 60);
    assert!(tally.of("networks read as TChecker") > 0);
}

#[test]
fn networks_with_invalid_evaluations_agree_too() {
    let tally = campaign(generate::faulty_case, 60);
    assert!(tally.of("errors") > tally.of("errors in queries"));
    assert!(tally.of("errors in queries") > 0 && tally.of("verdicts Satisfied") > 0);
}
