//! All of `tazo timed` but start-up, on pipelines of 20 activities with 25 nodes each.

use criterion::Criterion;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{Options, Translation};

const STAGES: usize = 20;

/// Parallel branches, a retry loop, a choice by the clock and a deadline.
const STAGE: &str = ":INPUT<
-> x = 0, tries = 0;
fork
  :fetch;
  -> after 1..3;
  :unpack;
fork again
  :reserve;
  -> after 2;
  :heat;
fork again
  :log;
  -> after 1;
  :stamp;
end fork
repeat
  :process;
  -> after 1, tries++;
  :inspect;
repeat while (faulty and tries < 2?) is (yes)
if (x > 4) then (yes)
  :hurry;
else (no)
  :polish;
  -> after 1;
  :dry;
endif
:weigh;
:wrap;
:label;
-> x when 8;
:OUTPUT>";

/// One item passes through, with every choice and duration open.
fn one_item(index: usize) -> String {
    format!(
        "start\n:set up;\n:calibrate;\n{}\n:clean;\nstop",
        stage(index)
    )
}

/// Items follow each other for ever, so all stages work at once. Every duration is fixed.
fn stream(index: usize) -> String {
    let fixed =
        (stage(index).replace("1..3", "3").replace("faulty and ", "")).replace(":Item0<", ":take;");
    format!(
        "start\n:set up;\nwhile (true)\n{fixed}\n:clean;\n:rest;\nendwhile\n-[hidden]->\ndetach"
    )
}

fn stage(index: usize) -> String {
    (STAGE.replace("INPUT", &format!("Item{index}")))
        .replace("OUTPUT", &format!("Item{}", index + 1))
}

fn check(text: &str) {
    let diagrams = Diagrams::parse("pipeline.puml", text).unwrap();
    let nodes = diagrams.activities.iter().flat_map(|it| &it.nodes);
    assert!(nodes.filter(|node| !node.implicit).count() >= 500);
    let mut translation = Translation::new(diagrams, &Options::default()).unwrap();
    let report = translation.check_with(&Default::default());
    let report = report.unwrap();
    assert!(report.findings.iter().all(|it| it.kind.is_warning()));
    assert!(report.undecided.is_none() && report.fault.is_none());
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (name, body) in [("one item", one_item as fn(_) -> _), ("stream", stream)] {
        let diagram = |index| format!("@startuml\ntitle Stage{index}\n{}\n@enduml\n", body(index));
        let text: String = (0..STAGES).map(diagram).collect();
        criterion.bench_function(name, |bencher| bencher.iter(|| check(&text)));
    }
    criterion.final_summary();
}
