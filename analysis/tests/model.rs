//! The handle on a model, as a Rust program uses it.

use std::path::Path;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use tazo_analysis::{Error, Format, Loader, Model, Options, Queries, Session, Stop, Verdict};

/// No machine explores all of this. It is slow, and so needs little memory.
const ENDLESS: &str = "int[0, 9999] a[40];
bool spin(int k) { for (i : int[0, 3000]) k = (k + 1) % 7; return k >= 0; }
process P() {
    state s;
    init s;
    trans s -> s { select i : int[0, 39]; guard spin(a[i]); assign a[i] = (a[i] * 7 + i + 1) % 10000; };
}
system P;";

fn parsed(text: &str) -> Model {
    Model::parse("m.xta", Format::UppaalXta, text, &Loader::new()).unwrap()
}

fn example(name: &str) -> Model {
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("../models");
    Model::load(models.join(name), &Loader::new()).unwrap()
}

fn verdicts(model: &Model, queries: &Queries) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    (model.verify_each(queries, &Session::default(), |it| verdicts.push(it.verdict))).unwrap();
    verdicts
}

#[test]
fn without_queries_a_model_is_asked_its_own_or_those_beside_it() {
    let own = verdicts(&example("train-gate.xml"), &Queries::default());
    assert!(own.len() > 1 && own.iter().all(|&it| it == Verdict::Satisfied));
    let beside = verdicts(&example("fischer-faulty.xta"), &Queries::default());
    assert!(beside.contains(&Verdict::NotSatisfied));
}

#[test]
fn a_faulty_query_is_an_error_alone_and_a_verdict_among_others() {
    let model = example("fischer.xml");
    let Err(Error::Input(fault)) = model.verify("E<> P(1).nowhere", &Session::default()) else {
        panic!("the query names no location");
    };
    assert_eq!(fault.excerpt.unwrap().position.column, 10);
    let both = Queries::formulas(["E<> P(1).nowhere", "E<> P(1).critical"]);
    assert_eq!(
        verdicts(&model, &both),
        [Verdict::Error, Verdict::Satisfied]
    );
}

#[test]
fn no_answer_depends_on_an_earlier_query() {
    let (model, session) = (example("fischer.xml"), Session::default());
    let warns = |formula| model.verify(formula, &session).unwrap().warning.is_some();
    assert!(warns("E<> 2147483647 + 1 < 0"));
    assert!(!warns("E<> true"));
}

#[test]
fn an_answer_comes_before_the_next_search_which_shows_progress_and_can_be_cancelled() {
    let (sender, progress) = mpsc::channel();
    let session = Session::default().with_progress(move |it| _ = sender.send(it));
    let (queries, mut answers) = (Queries::formulas(["E[] false", "E<> false"]), Vec::new());
    thread::scope(|scope| {
        let search = || parsed(ENDLESS).verify_each(&queries, &session, |it| answers.push(it));
        let search = scope.spawn(search);
        let shown = progress.recv_timeout(Duration::from_secs(120));
        session.cancel();
        assert!(shown.unwrap().resident_bytes > 0);
        search.join().unwrap().unwrap();
    });
    let results: Vec<_> = answers.iter().map(|it| (it.verdict, it.stopped)).collect();
    let cancelled = (Verdict::Unknown, Some(Stop::Interrupted));
    assert_eq!(results, [(Verdict::NotSatisfied, None), cancelled]);
}

#[test]
fn the_searches_of_a_session_share_its_time_limit() {
    let mut options = Options::default();
    options.time_limit = Some(Duration::from_millis(100));
    let (model, session) = (parsed(ENDLESS), Session::new(options));
    for formula in ["E<> false", "E<> a[0] == 8"] {
        let answer = model.verify(formula, &session).unwrap();
        assert_eq!(answer.stopped, Some(Stop::TimeLimit), "{formula}");
    }
}

#[test]
fn a_deep_expression_fits_the_stack_of_an_ordinary_thread() {
    let deep = format!("{}n{} == 0", "-(".repeat(190), ")".repeat(190));
    let text = format!(
        "int n; process P() {{ state a, b; init a; trans a -> b {{ guard {deep}; }}; }} system P;"
    );
    let ask = move || parsed(&text).verify(&format!("E<> P.b && {deep}"), &Session::default());
    let answer = thread::spawn(ask).join().unwrap().unwrap();
    assert_eq!(answer.verdict, Verdict::Satisfied);
}
