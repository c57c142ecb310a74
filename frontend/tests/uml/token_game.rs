//! What a token does, which is the same in both checks but for implicit joins and guards.

use tazo_checker::Options;
use tazo_frontend::uml::crud::{Settings, UseCases};
use tazo_frontend::uml::timed::Translation;
use tazo_frontend::uml::{Diagrams, Finding};

/// An activity in XMI. A node is `id:Type`, named by its id with spaces for underscores. An edge is
/// `a>b` for a control flow or `a=b` for an object flow, and may end in `?guard` or `#name`.
fn activity(items: &str) -> Diagrams {
    let item = |item: &str| {
        if let Some((id, kind)) = item.split_once(':') {
            let name = id.replace('_', " ");
            return format!(r#"<node xmi:type="uml:{kind}" xmi:id="{id}" name="{name}"/>"#);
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
