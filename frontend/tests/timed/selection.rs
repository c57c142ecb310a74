//! Which activities run, and when they end.

use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::EndTimes;

use crate::{outcomes, plantuml, translate};

#[test]
fn a_selection_keeps_what_its_activities_call() {
    let text = plantuml(&[":C; <<call>>", ":work;", ":D; <<call>>", ":work;"]);
    let mut diagrams = Diagrams::parse("test", text).unwrap();
    let independent = diagrams.independent().map(|it| it.name.as_str());
    assert_eq!(Vec::from_iter(independent), ["A", "B"]);
    diagrams.select([0, 9]);
    let kept = diagrams.activities.iter().map(|it| it.name.as_str());
    assert_eq!(Vec::from_iter(kept), ["A", "C", "D"]);
}

#[test]
fn end_times_are_bounds_in_the_diagrams_unit() {
    for (body, expected) in [
        (":a; | -> after 0.5..3; | :b;", [">=1/2", "<=3"]),
        (":a;", [">=0", "<=0"]),
        (":a; | -> [false]; | :b;", ["never", "never"]),
    ] {
        let formulas = EndTimes::formulas("A");
        let translation = translate(&plantuml(&[body]), &[&formulas[0], &formulas[1]]).unwrap();
        let outcomes = outcomes(&translation);
        let times = translation.end_times([outcomes.first(), outcomes.last()]);
        assert_eq!(
            [times.earliest.to_string(), times.latest.to_string()],
            expected
        );
        assert_eq!(
            translation.end_times([None, None]).latest.to_string(),
            "unknown"
        );
    }
}

#[test]
fn an_open_signal_gets_a_channel_once_it_is_named_in_any_case() {
    let closed = crate::translate(&crate::plantuml(&[":Coin; <<input>>"]), &[]).unwrap();
    let has_channel = |name: &str| {
        let opened = closed.opened(vec![name.to_owned()]).unwrap();
        opened.signals()[0].channel.is_some()
    };
    assert_eq!(
        ["Coin", "COIN", "Tea"].map(has_channel),
        [true, true, false]
    );
}
