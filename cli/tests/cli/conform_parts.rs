//! `tazo conform` between models that fall into independent parts.

use fastrand::Rng;
use serde_json::Value;

use crate::Folder;
use crate::conform_data::{activity, looping};

fn fork(branches: &[String]) -> String {
    format!("fork | {} | end fork", branches.join(" | fork again | "))
}

fn branch(number: usize, delay: &str) -> String {
    format!(":Req{number}< | -> after {delay}; | :Ack{number}>")
}

fn compare(specification: &str, implementation: &str, options: &str) -> Value {
    let folder = Folder::with(&[("s.puml", specification), ("i.puml", implementation)]);
    folder
        .run(&format!(
            "conform --spec s.puml --impl i.puml --format json {options}"
        ))
        .json()
}

#[test]
fn twice_the_branches_take_about_twice_the_states() {
    let shapes: [fn(&[String]) -> String; 3] = [
        |branches| activity("A", &fork(branches)),
        |branches| looping("A", &format!(":Go< | {} | :Done>", fork(branches))),
        |branches| {
            String::from_iter(
                branches
                    .iter()
                    .zip('A'..)
                    .map(|(it, name)| looping(&name.to_string(), it)),
            )
        },
    ];
    for shape in shapes {
        let model = |count, last| {
            let branches =
                (0..count).map(|it| branch(it, if it + 1 == count { last } else { "1..2" }));
            shape(&Vec::from_iter(branches))
        };
        let [few, many] =
            [6, 12].map(|count| compare(&model(count, "1..2"), &model(count, "2"), ""));
        assert_eq!([&few["verdict"], &many["verdict"]], ["pass", "pass"]);
        assert_eq!(many["unused"], serde_json::json!([]));
        assert!(many["explored"].as_u64() <= few["explored"].as_u64().map(|it| 2 * it));
        let faulty = compare(&model(12, "1..2"), &model(12, "1..3"), "");
        assert_eq!(faulty["verdict"], "fail");
        assert!(faulty["explored"].as_u64() <= few["explored"].as_u64().map(|it| 10 * it));
    }
}

/// An activity without signals keeps a model from being split.
#[test]
fn a_branch_that_sends_to_itself_blocks_as_it_does_in_the_whole() {
    let mut branches = Vec::from_iter((0..3).map(|it| branch(it, "1")));
    let specification = activity("M", &fork(&branches));
    branches[0] = ":Req0< | :Tick> | -> after 1; | :Ack0> | :Tick<".into();
    let implementation = activity("M", &fork(&branches));
    assert_eq!(
        compare(&specification, &implementation, "")["verdict"],
        "fail"
    );
}

#[test]
fn parts_give_the_verdict_of_the_whole() {
    const BODIES: [&str; 8] = [
        ":Req#< | -> after 1..2; | :Ack#>",
        ":Req#< | -> after 1; | :Ack#>",
        ":Req#< | -> after 1; | :Ack#> | -> after 1; | :rest;",
        "-> after 1; | :idle; | :Req#< | -> after 1; | :Ack#>",
        "split | :Req#< | -> after 1; | :Ack#> | split again | -> after 2; | :quit; | end split",
        ":Req#< | :n++; | -> after 1; | :Ack#> | :n = 0;",
        ":Req#< | -> after 1 + n; | :Ack#>",
        ":Req#< | -> after 1; | :Ack#> | detach",
    ];
    let mut counts = [0; 3];
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let own = [(); 2].map(|()| rng.usize(..BODIES.len()));
        let other = own.map(|it| {
            if rng.u8(..3) == 0 {
                rng.usize(..BODIES.len())
            } else {
                it
            }
        });
        let (shape, options) = (rng.u8(..3), ["", "--eager-inputs"][rng.usize(..2)]);
        let [specification, implementation] = [own, other].map(|bodies| {
            let branches = bodies
                .iter()
                .enumerate()
                .map(|(number, &it)| BODIES[it].replace('#', &number.to_string()));
            let block = fork(&Vec::from_iter(branches));
            let class = "@startuml\nclass A {\nn : int = 0\n}\n@enduml\n".to_owned();
            class
                + &match shape {
                    0 => activity("A", &format!("{block} | :Done>")),
                    1 => activity("A", &format!(":Go< | {block}")),
                    _ => looping("A", &format!(":Go< | {block} | :Done>")),
                }
        });
        let split = compare(&specification, &implementation, options);
        let whole = compare(
            &(specification.clone() + &activity("Idle", ":rest;")),
            &implementation,
            options,
        );
        if whole["verdict"] != "inconclusive" {
            assert_eq!(
                split["verdict"], whole["verdict"],
                "seed {seed} {options}\n{specification}{implementation}"
            );
        }
        counts[0] += usize::from(whole["verdict"] == "fail");
        counts[1] += usize::from(whole["verdict"] == "pass");
        counts[2] += usize::from(split["explored"].as_u64() < whole["explored"].as_u64());
    }
    assert!(counts.iter().all(|&it| it >= 5), "{counts:?}");
}
