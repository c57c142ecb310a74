//! Networks that have failed, and need one of the oracle's settings to do so.

use tazo_checker::Overflow;
use tazo_checker::network::{Expr, Formula, Relation};
use tazo_frontend::{Format, Loader};

use crate::build::{assign, fixed, int, load};
use crate::compare::{Case, Tally, compare};
use crate::setting::Setting;

fn case(text: &str, query: &str) -> Case {
    let mut model = Loader::new().parse("m", Format::UppaalXta, text).unwrap();
    Case {
        queries: vec![model.query(query).unwrap().query.unwrap()],
        network: model.network().clone(),
        largest: 1,
        overflow: Overflow::Wrap,
        format: None,
    }
}

#[track_caller]
fn is_satisfied(case: &Case, setting: Setting) {
    let mut tally = Tally::default();
    compare(case, &[setting], &mut tally).unwrap();
    assert_eq!(tally.of("verdicts Satisfied"), 1);
}

#[test]
fn an_invalid_urgent_edge_does_not_matter_without_an_initial_state() {
    let text = "int n = 2; urgent chan c[2]; clock x;
        process P() { state a { x <= 0 }, b; init a; trans a -> b { sync c[n]!; }; } system P;";
    let mut case = case(text, "A[] false");
    // No reader lets an invariant be false at the start.
    let Formula::Clock(constraint) = &mut case.network.processes[0].locations[0].invariant else {
        panic!("the invariant is one constraint");
    };
    constraint.relation = Relation::Greater;
    is_satisfied(
        &case,
        Setting {
            certifies: true,
            ..Setting::PLAIN
        },
    );
}

#[test]
fn a_test_that_two_disjuncts_share_is_made_again_after_a_write() {
    let text = "int[0,1] a = 1, r = 1; process P() { state s, t; init s; trans s -> t { assign r = a, a = 0; }; }
        system P;";
    let mut case = case(text, "A[] P.t imply r == 0");
    // Only a network that is built by hand has two equal operands: a reader gives each its own site.
    let cell = |name| case.network.variables.iter().position(|it| it.name == name);
    let [a, r] = ["a", "r"].map(|name| cell(name).unwrap() as u32);
    let disjuncts = [assign(fixed(a), int(0)), load(r)].map(|it| Expr::And(vec![load(a), it]));
    case.network.processes[0].edges[0].update = vec![assign(fixed(r), Expr::Or(disjuncts.into()))];
    is_satisfied(&case, Setting::PLAIN);
}

#[test]
fn a_broadcast_may_come_before_the_step_that_enables_a_receiver() {
    for labels in [
        "guard v == 1; sync c[1]?;",
        "guard v + v == 2; sync c[1]?;",
        "guard x - y > 0; sync c[1]?;",
        "sync c[v]?;",
        "select i : int[0,1]; guard i == v; sync c[i]?;",
    ] {
        let text = format!(
            "int[0,1] v; broadcast chan c[2]; clock x, y;
            process S() {{ state a, b; init a; trans a -> b {{ sync c[1]!; }}; }}
            process R() {{ state a, b; urgent a; init a; trans a -> b {{ {labels} }}; }}
            process W() {{ state a, b; init a; trans a -> b {{ assign v = 1, x = 1; }}; }}
            system S, R, W;"
        );
        is_satisfied(
            &case(&text, "bounds{deadlock}: R.b"),
            Setting {
                reductions: true,
                ..Setting::PLAIN
            },
        );
    }
}
