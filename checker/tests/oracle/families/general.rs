//! Networks that draw on the whole language.

use tazo_checker::Overflow;
use tazo_checker::network::{Formula, Relation};
use tazo_frontend::{Format, Loader};

use crate::campaign::campaign;
use crate::compare::{Case, Tally, compare};
use crate::generate;
use crate::setting::Setting;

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
    assert!(tally.of("errors") > 0 && tally.of("verdicts Satisfied") > 0);
}

#[test]
fn an_invalid_urgent_edge_does_not_matter_without_an_initial_state() {
    let text = "int n = 2; urgent chan c[2]; clock x;
        process P() { state a { x <= 0 }, b; init a; trans a -> b { sync c[n]!; }; } system P;";
    let mut model = Loader::new().parse("m", Format::UppaalXta, text).unwrap();
    let queries = vec![model.query("A[] false").unwrap().query.unwrap()];
    // No reader lets an invariant be false at the start.
    let mut network = model.network().clone();
    let Formula::Clock(constraint) = &mut network.processes[0].locations[0].invariant else {
        panic!("the invariant is one constraint");
    };
    constraint.relation = Relation::Greater;
    let case = Case {
        network,
        queries,
        largest: 1,
        overflow: Overflow::Wrap,
        format: None,
    };
    let setting = Setting {
        certifies: true,
        ..Setting::PLAIN
    };
    let mut tally = Tally::default();
    compare(&case, &[setting], &mut tally).unwrap();
    assert_eq!(tally.of("verdicts Satisfied"), 1);
}
