//! One step of the online tester: choosing a delay and an input, and judging the answer.
//!
//! The programs run in this process, so no pipe is timed. Setting up the tests is counted in.

use std::fmt::Write;
use std::time::Instant;

use criterion::Criterion;
use tazo_checker::Options;
use tazo_checker::conformance::{self, Breach, Direction, Party, Port, Program, Testing, Verdict};
use tazo_checker::trace::Time;
use tazo_frontend::uml::Diagrams;
use tazo_frontend::uml::timed::{self, Translation};

/// The output that an input causes, and its delay, given the time since the input before.
type Rule = fn(&str, Time) -> Option<(&'static str, Time)>;

struct Scripted {
    rule: Rule,
    last_input: Time,
    due: Option<(&'static str, Time)>,
}

impl Program for Scripted {
    fn start(&mut self) -> Result<(), Breach> {
        (self.last_input, self.due) = (Time::ZERO, None);
        Ok(())
    }

    fn input(&mut self, signal: &str, now: Time) -> Result<Time, Breach> {
        let answer = (self.rule)(signal, now - self.last_input);
        (self.last_input, self.due) = (now, answer.map(|(name, delay)| (name, now + delay)));
        Ok(now)
    }

    fn wait(&mut self, _: Time, until: Time) -> Result<Option<(String, Time)>, Breach> {
        let output = self.due.take_if(|(_, time)| *time <= until);
        Ok(output.map(|(name, time)| (name.to_owned(), time)))
    }

    fn finish(&mut self) -> Result<(), Breach> {
        Ok(())
    }
}

/// An activity that repeats its body.
fn looping(name: &str, body: &str) -> String {
    format!("@startuml\ntitle {name}\nstart\nrepeat\n{body}\nrepeat while (true)\nstop\n@enduml\n")
}

/// Answers after any of ten delays, chosen unseen.
fn hesitant() -> String {
    let branches = (1..=10).map(|it| format!(":plan {it};\n-> x after {it};\n:Reply>\n"));
    let branches = branches.collect::<Vec<_>>().join("split again\n");
    looping("Server", &format!(":Request<\nsplit\n{branches}end split"))
}

/// Passes one request at a time through 20 activities, each of which takes one unit of time.
fn pipeline() -> String {
    let mut text = looping("Desk", ":Request<\n:Part0>\n:Part20<\n:Reply>");
    for stage in 0..20 {
        let mut body = format!(":Part{stage}<\n-> x after 1;\n");
        (0..20).for_each(|it| _ = writeln!(body, ":task {it};"));
        text += &looping(
            &format!("Stage{stage}"),
            &format!("{body}:Part{}>", stage + 1),
        );
    }
    text
}

fn translated(text: &str) -> Translation {
    let diagrams = Diagrams::parse("bench.puml", text).unwrap();
    let closed = Translation::new(diagrams, &timed::Options::default()).unwrap();
    let open = closed.signals().iter().filter(|it| it.open);
    let external = Vec::from_iter(open.map(|it| it.name.clone()));
    closed.exposed(&external, &[]).unwrap()
}

fn party(translation: &Translation) -> Party<'_> {
    let open = translation.signals().iter().filter(|it| it.open);
    let ports = open.map(|it| Port {
        channel: it.channel.unwrap(),
        signal: it.name.clone(),
        direction: if it.sent {
            Direction::Output
        } else {
            Direction::Input
        },
    });
    Party {
        network: translation.model().network(),
        scale: translation.scale(),
        ports: ports.collect(),
    }
}

fn main() {
    let brew: Rule = |signal, waited| {
        let coffee = if waited > 40.into() {
            "StrongCoffee"
        } else {
            "WeakCoffee"
        };
        (signal == "GetCoffee").then_some((coffee, Time::ZERO))
    };
    let cases: [(&str, String, Rule); 3] = [
        (
            "coffee machine",
            include_str!("../../models/coffee/machine.puml").to_owned(),
            brew,
        ),
        ("ten unseen choices", hesitant(), |_, _| {
            Some(("Reply", 7.into()))
        }),
        ("pipeline of 20", pipeline(), |_, _| {
            Some(("Reply", 20.into()))
        }),
    ];
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut testing = Testing::default();
    testing.tests = 10;
    for (name, text, rule) in cases {
        let (translation, options) = (translated(&text), Options::default());
        let (specification, last_input, due) = (party(&translation), Time::ZERO, None);
        let program = &mut Scripted {
            rule,
            last_input,
            due,
        };
        criterion.bench_function(&format!("online step/{name}"), |bencher| {
            bencher.iter_custom(|wanted| {
                let (started, mut steps) = (Instant::now(), 0);
                while steps < wanted {
                    let outcome =
                        conformance::test(&specification, None, program, &testing, &options)
                            .unwrap();
                    assert_eq!(outcome.verdict, Verdict::Pass);
                    steps += outcome.steps;
                }
                started.elapsed().mul_f64(wanted as f64 / steps as f64)
            });
        });
    }
    criterion.final_summary();
}
