//! What a token does, which is the same in both checks but for implicit joins and guards.

use tazo_checker::Options;
use tazo_frontend::uml::crud::{Settings, UseCases};
use tazo_frontend::uml::timed::Translation;
use tazo_frontend::uml::{Diagrams, Finding};

/// An activity in XMI. A node is `id:Type`, named by its id with spaces for underscores. An edge is
/// `a>b` for a control flow or `a=b` for an object flow, and may end in `?guard` or `#name`.
/// A node may end in `:p,q?` for its input pins, where `q` is optional, or in `#body`.
fn activity(items: &str) -> Diagrams {
    let item = |item: &str| {
        if let Some((id, kind)) = item.split_once(':') {
            let name = id.replace('_', " ");
            let (kind, body) = kind.split_once('#').unwrap_or((kind, ""));
            let (kind, pins) = kind.split_once(':').unwrap_or((kind, ""));
            let pins = String::from_iter(pins.split_terminator(',').map(pin));
            let body = body.replace('_', " ");
            return format!(
                r#"<node xmi:type="uml:{kind}" xmi:id="{id}" name="{name}" body="{body}">{pins}</node>"#
            );
        }
        let (item, name) = item.split_once('#').unwrap_or((item, ""));
        let (ends, guard) = item.split_once('?').unwrap_or((item, ""));
        let (source, target) = ends.split_once(['>', '=']).unwrap();
        let kind = if ends.contains('=') {
            "Object"
        } else {
            "Control"
        };
        let guard = match guard.replace('_', " ").as_str() {
            "" => String::new(),
            text => format!(r#"<guard xmi:type="uml:OpaqueExpression" body="{text}"/>"#),
        };
        format!(
            r#"<edge xmi:type="uml:{kind}Flow" name="{name}" source="{source}" target="{target}">{guard}</edge>"#
        )
    };
    let items = String::from_iter(items.split_whitespace().map(item));
    let text = format!(r#"<uml:Activity xmlns:xmi="x" name="A">{items}</uml:Activity>"#);
    Diagrams::parse("a.uml", text).unwrap()
}

fn pin(item: &str) -> String {
    let (id, least) = item.strip_suffix('?').map_or((item, 1), |id| (id, 0));
    let bound = format!(r#"<lowerValue xmi:type="uml:LiteralInteger" value="{least}"/>"#);
    format!(r#"<inputValue xmi:type="uml:InputPin" xmi:id="{id}">{bound}</inputValue>"#)
}

/// Why the timed check is not certain.
fn doubts(items: &str) -> String {
    let mut translation = Translation::new(activity(items), &Default::default()).unwrap();
    let report = translation.check_with(&Options::default()).unwrap();
    assert!(report.findings.is_empty());
    String::from_iter(translation.doubts().iter().map(ToString::to_string))
}

/// The findings of the CRUD check and of the timed check, as `kind node`.
fn findings(items: &str) -> [String; 2] {
    let (diagrams, settings, options) = (activity(items), Settings::default(), Options::default());
    let crud = UseCases::new(&diagrams, &settings).unwrap().check(&options);
    let mut translation = Translation::new(diagrams.clone(), &Default::default()).unwrap();
    let timed = translation.check_with(&options).unwrap();
    assert!(crud.doubts.is_empty() && timed.undecided.is_none());
    let line = |it: &Finding| format!("{} {}", it.kind, diagrams.activities[0][it.node].name);
    [crud.findings, timed.findings].map(|all| Vec::from_iter(all.iter().map(line)).join(", "))
}

/// Two branches, `a` and `b`, that a join needs.
const JOINED: &str = "a:OpaqueAction b:OpaqueAction j:JoinNode z:ActivityFinalNode a>j b>j j>z";

#[test]
fn several_edges_out_of_an_initial_node_are_a_fork() {
    assert_eq!(
        findings(&format!("i:InitialNode {JOINED} i>a i>b")),
        ["", ""]
    );
}

#[test]
fn a_token_is_stuck_at_a_decision_without_a_branch() {
    assert_eq!(
        findings("i:InitialNode d:DecisionNode i>d"),
        ["stuck d", "stuck d"]
    );
}

#[test]
fn a_parameter_starts_the_action_that_only_it_leads_to() {
    let items = "i:InitialNode a:OpaqueAction p:ActivityParameterNode b:OpaqueAction i>a p=b";
    assert_eq!(findings(items), ["", ""]);
}

#[test]
fn an_action_that_nothing_leads_to_starts_unless_it_leads_nowhere() {
    let items = format!("i:InitialNode {JOINED} i>a");
    assert_eq!(findings(&items), ["", ""]);
    let warnings = activity(&items).warnings;
    assert!(warnings[0].message.starts_with("no edge leads to `b`"));
    let expected = ["unreachable b", "unreachable b"];
    assert_eq!(
        findings("i:InitialNode a:OpaqueAction b:OpaqueAction i>a"),
        expected
    );
}

#[test]
fn named_edges_out_of_an_action_are_a_fork_if_a_join_needs_them() {
    let start = "i:InitialNode s:OpaqueAction i>s s>a#left s>b#right";
    assert_eq!(findings(&format!("{start} {JOINED}")), ["", ""]);
    let merged = activity(&format!("{start} {}", JOINED.replace("Join", "Merge")));
    let guards = merged.activities[0].edges.iter().flat_map(|it| &it.guard);
    assert_eq!(Vec::from_iter(guards), ["left", "right"]);
}

#[test]
fn a_stray_final_node_gets_no_token() {
    let expected = ["unreachable z", "unreachable z"];
    assert_eq!(findings("a:OpaqueAction z:ActivityFinalNode"), expected);
}

#[test]
fn an_event_or_a_constant_that_nothing_leads_to_starts() {
    for source in ["e:AcceptEventAction", "v:ValueSpecificationAction v=a"] {
        let items = format!("i:InitialNode a:OpaqueAction i>a {source}");
        assert_eq!(findings(&items), ["", ""], "{source}");
    }
}

#[test]
fn an_input_of_a_decision_is_no_second_token() {
    // Only two tokens through the decision could fill the join.
    let common = format!("i:InitialNode v:OpaqueAction d:DecisionNode {JOINED} d>a d>b v=d");
    for control in ["i>v v>d", "i>d"] {
        let expected = ["stuck j, unreachable z", "deadlock j, unreachable z"];
        assert_eq!(
            findings(&format!("{common} {control}")),
            expected,
            "{control}"
        );
    }
}

#[test]
fn a_join_waits_for_an_object_flow() {
    let items = "i:InitialNode a:OpaqueAction dead:MergeNode c:OpaqueAction j:JoinNode \
                 z:ActivityFinalNode i>a a>j dead>c dead=j j>z";
    let [crud, timed] = findings(items);
    assert!(
        crud.contains("stuck j") && timed.contains("deadlock j"),
        "{crud}; {timed}"
    );
}

#[test]
fn an_object_node_can_be_the_first_that_no_run_enters() {
    let items = "i:InitialNode dead:MergeNode o:CentralBufferNode f:ForkNode j:JoinNode \
                 a:OpaqueAction i>f f>j dead>j j>o o>a";
    for found in findings(items) {
        assert!(found.contains("unreachable o"), "{found}");
        assert!(!found.contains("unreachable a"), "{found}");
    }
}

#[test]
fn only_a_use_case_joins_parallel_control_flows_at_an_action() {
    // The join after the decision is filled only if the action `m` runs twice.
    let items = format!(
        "i:InitialNode f:ForkNode x:OpaqueAction y:OpaqueAction m:OpaqueAction d:DecisionNode \
         {JOINED} i>f f>x f>y x>m y>m m>d d>a d>b"
    );
    assert_eq!(findings(&items), ["stuck j, unreachable z", "deadlock j"]);
}

#[test]
fn only_a_timed_activity_forks_along_guards_that_wait() {
    let items = format!("i:InitialNode s:OpaqueAction {JOINED} i>s s>a?after_1 s>b?after_2");
    assert_eq!(findings(&items), ["stuck j, unreachable z", ""]);
}

#[test]
fn an_object_flow_carries_a_token_if_it_is_a_branch_or_the_only_way_in() {
    let nodes = "i:InitialNode a:OpaqueAction b:OpaqueAction d:DecisionNode z:ActivityFinalNode";
    for edges in [
        "i>a a=b b>d d>b?again d>z?done",
        "i>d d=b?ok d>a?else a>b b>z",
    ] {
        assert_eq!(findings(&format!("{nodes} {edges}")), ["", ""], "{edges}");
    }
}

#[test]
fn every_reader_of_a_data_store_gets_a_copy() {
    let items = |kind| format!("i:InitialNode s:OpaqueAction o:{kind} {JOINED} i>s s=o o=a o=b");
    assert_eq!(findings(&items("DataStoreNode")), ["", ""]);
    assert!(findings(&items("CentralBufferNode"))[1].contains("deadlock j"));
}

#[test]
fn an_action_waits_for_one_object_at_each_pin_that_it_needs() {
    let choice = "i:InitialNode d:DecisionNode a:OpaqueAction b:OpaqueAction z:ActivityFinalNode \
                  d>a?card d>b?cash t>z";
    let timed = |rest: &str| findings(&format!("{choice} {rest}"))[1].clone();
    assert_eq!(timed("t:OpaqueAction:p,q i>d a=p b=p"), "");
    assert!(timed("t:OpaqueAction:p,q i>d a=p b=q").contains("deadlock t"));
    assert_eq!(
        timed("t:OpaqueAction:p,q? c:OpaqueAction i>c c>d c=p a=q"),
        ""
    );
    let both = format!("{choice} t:OpaqueAction:p,q c:OpaqueAction i>d i>c a=p b=p c=q");
    assert!(doubts(&both).contains("merge them first"));
}

#[test]
fn the_body_of_a_named_action_is_not_passed_over() {
    let items = "i:InitialNode a:OpaqueAction#wait_30_s z:ActivityFinalNode i>a a>z";
    assert!(doubts(items).contains("`wait 30 s` seems to be about time"));
    let counting = |body| {
        let items = format!(
            "i:InitialNode a:OpaqueAction#{body} d:DecisionNode b:OpaqueAction z:ActivityFinalNode \
             i>a#n=0 a>d d>b?n!=0 d>z?else b>z"
        );
        findings(&items)[1].clone()
    };
    assert_eq!([counting("rest"), counting("n++")], ["unreachable b", ""]);
}
