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
