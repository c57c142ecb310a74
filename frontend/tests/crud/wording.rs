//! Actions and guards in everyday English.

use tazo_frontend::uml::crud::{Action, Reading, Settings, UseCases};

use crate::{check, diagrams, findings, findings_with};

fn actions(settings: &Settings, bodies: &[&str]) -> Vec<Action> {
    UseCases::new(&diagrams(bodies), settings)
        .unwrap()
        .actions()
}

/// Such as `read order + delete order?`, where `?` marks a guess. `-` is no effect.
fn in_words(action: &Action) -> String {
    let effects = action
        .effects
        .iter()
        .map(|it| format!("{} {}", it.event, it.object));
    let guess = if action.account.is_guess { "?" } else { "" };
    match action.reading {
        Reading::Crud { .. } => Vec::from_iter(effects).join(" + ") + guess,
        Reading::Dialogue => "person".to_owned(),
        _ => "-".to_owned(),
    }
}

fn readings(bodies: &[&str]) -> String {
    Vec::from_iter(actions(&Settings::default(), bodies).iter().map(in_words)).join(", ")
}

#[rustfmt::skip]
const SENTENCES: &[(&str, &str)] = &[
    ("Register a new student", "create student"),
    ("2b) The system looks the parcel up by its code", "read parcel"),
    ("System tries to find the invoice", "read invoice"),
    ("Fetch the list of available courses", "read course"),
    ("Retrieve all categories", "read category"),
    ("Verify that the account exists", "read account?"),
    ("Save the new patient record to the database", "save patient"),
    ("Hash password and store user", "save user"),
    ("The invoice is saved", "save invoice?"),
    ("Create the cart if there is none", "save cart"),
    ("Insert a row into the orders table", "create order"),
    ("Set order status to \"Shipped\"", "update order"),
    ("Change the status of the ticket to closed", "update ticket"),
    ("Update user's password", "update user"),
    ("Update the quantity in the basket", "update basket"),
    ("Cancel the subscription", "update subscription?"),
    ("Erase the café", "delete café"),
    ("Find and purge the expired sessions", "read session + delete session"),
    ("Delete $cart", "delete cart"),
    ("System soft-deletes the order", "delete order"),
    ("Back-end deletes the order", "delete order"),
    ("Remove the folder from the screen", "-"),
    ("Do not delete the order", "-"),
    ("Delete the draft if it exists", "-"),
    ("Display \"Record deleted\"", "-"),
    ("Send an update to the customer", "-"),
    ("Load dashboard data", "-"),
    ("Read input from user", "-"),
    ("Generate a reference number", "-"),
    ("Search results are displayed", "-"),
    ("Record not found", "-"),
    ("Set retries = 0", "-"),
    ("Save changes", "-"),
];

#[test]
fn a_sentence_gives_its_events_and_objects() {
    for (text, expected) in SENTENCES {
        assert_eq!(readings(&[&format!(":{text};")]), *expected, "{text}");
    }
}

#[test]
fn a_verb_with_a_hyphen_is_one_word() {
    let body = ":System creates order;\n:System e-mails the order;\n:System cross-links the order;";
    let rules = actions(&Settings::default(), &[body]).into_iter().skip(1);
    assert_eq!(
        Vec::from_iter(rules.map(|it| it.account.rule)),
        [
            "`e-mail` touches no stored data",
            "`cross-links` is in no list of verbs"
        ]
    );
}

#[test]
fn an_object_is_known_from_the_other_actions() {
    for (body, expected) in [
        (
            ":Create order; / :Add an item to the order;",
            "create order, update order",
        ),
        (
            ":Create cart; / :Remove an item from the cart;",
            "create cart, update cart?",
        ),
        (
            ":Get gift card; / :Deduct points from the card;",
            "read gift card, update gift card?",
        ),
        (
            ":Find ticket; / :Set the status to closed; / :Delete it;",
            "read ticket, update ticket?, delete ticket?",
        ),
        (":Create room; / :Update the room list;", "create room, -"),
        (":Create room; / :Insert room;", "create room, update room"),
        (":Add room; / :Insert room;", "create room, save room"),
        (":Find room; / :Add room;", "read room, update room"),
        (
            ":Get the bookings; / :Create a booking;",
            "read booking, save booking",
        ),
        (":Create page; / :Delete page;", "create page, delete page"),
    ] {
        assert_eq!(readings(&[body]), expected, "{body}");
    }
}

#[test]
fn classes_give_names_and_attributes() {
    let classes = "class Order { / weight : int / } / class OrderLine / class \"Bill of Lading\"";
    for (text, expected) in [
        ("Update order lines", "update order line"),
        (
            "Create a bill of lading for the order",
            "create bill of lading",
        ),
        ("Change the weight", "update Order?"),
    ] {
        assert_eq!(
            readings(&[&format!(":{text};"), classes]),
            expected,
            "{text}"
        );
    }
}

#[test]
fn people_beside_a_system_act_on_no_data() {
    for (body, expected) in [
        (
            "|Customer| / :Edit order; / |Shop| / :Save order;",
            "person, save order",
        ),
        (
            "|Underwriter| / :Edit policy; / |Policy System| / :Save policy;",
            "person, save policy",
        ),
        (
            "|Ann| / :Click Edit; / :Edit order; / |Shop| / :Save order;",
            "person, person, save order",
        ),
        (
            ":Clerk edits the order; / :System saves the order;",
            "person, save order",
        ),
        ("|Clerk| / :Create order;", "create order"),
    ] {
        assert_eq!(readings(&[body]), expected, "{body}");
    }
}

#[test]
fn everyday_questions_tell_whether_an_object_exists() {
    for (question, found, missing) in [
        ("Found?", "yes", "no"),
        ("Found?", "Yes, go on", "No, stop"),
        ("Does the parcel exist in the database?", "Y", "N"),
        ("Is there a parcel with this number?", "yes", "no"),
        ("Parcel record located?", "yes", "no"),
        ("Is the parcel registered?", "yes", "no"),
        ("parcel != null", "true", "false"),
        ("parcel == null", "false", "true"),
        ("No such parcel?", "no", "yes"),
        ("Parcel could not be found", "no", "yes"),
        ("Any parcels?", "yes", "no"),
        ("New parcel?", "no", "yes"),
        ("Results empty?", "no", "yes"),
        ("Parcel?", "exists", "does not exist"),
        ("Outcome?", "match", "no match"),
    ] {
        let body = |update, create| {
            format!(
                ":Fetch parcel; / if ({question}) then ({update}) / :Edit parcel; / \
                 else ({create}) / :Create parcel; / endif"
            )
        };
        assert_eq!(findings(&[&body(found, missing)]), "", "{question}");
        assert_eq!(
            findings(&[&body(missing, found)]),
            "violation@4 violation@6",
            "{question}"
        );
    }
}

#[test]
fn a_question_protects_only_what_it_is_about() {
    for (question, expected) in [
        ("Both found?", ""),
        ("Do the book and the member exist?", ""),
        ("Book found and member active?", ""),
        ("Found?", "violation@5"),
        ("Book found?", "violation@6"),
        ("Dates valid?", "violation@5 violation@6"),
    ] {
        let body = format!(
            ":Find book; / :Find member; / if ({question}) then (yes) / :Edit book; / :Edit member; / endif"
        );
        assert_eq!(findings(&[&body]), expected, "{question}");
    }
}

#[test]
fn a_question_looks_for_an_object_that_nothing_has_read() {
    let body = "if (Customer exists?) then (yes) / :Load customer; / else (no) / :Create customer; / \
                endif / :Edit customer;";
    assert_eq!(findings(&[body]), "");
}

#[test]
fn a_change_of_what_may_be_no_stored_object_is_a_warning() {
    assert_eq!(findings(&[":Remove the stain;"]), "suspect@2");
    assert_eq!(
        findings(&[":Remove the stain;", "class Stain"]),
        "violation@2"
    );
    assert_eq!(findings(&[":Delete the stain;"]), "violation@2");
    assert_eq!(
        findings(&[":Find the stain; / :Remove the stain;"]),
        "violation@3"
    );
    assert_eq!(
        findings(&[":Find the stains; / :Remove the stains;"]),
        "suspect@3"
    );
}

#[test]
fn a_finding_names_the_guesses_that_it_rests_on() {
    for (body, guess) in [
        (":Get order; / :Update order;", None),
        (
            ":Get order; / :Approve order;",
            Some("`Approve order` is taken to update order)"),
        ),
        (
            ":Get order; / if (Order in hand?) then (yes) / :Update order; / endif",
            Some("`Order in hand?` is taken to go either way)"),
        ),
    ] {
        let message = check(&diagrams(&[body]), &Settings::default())
            .findings
            .remove(0)
            .message;
        assert_eq!(message.split_once(" (a guess: ").map(|it| it.1), guess);
    }
}

fn settings(line: &str) -> Settings {
    Settings::parse("words.toml", line).unwrap()
}

#[test]
fn the_offered_setting_changes_the_reading_of_an_action() {
    for (body, before, after) in [
        (":Stamp the pass;", "-", "update pass"),
        (":Print the pass;", "-", "update pass"),
        (":Erase the pass \"X\\Y\";", "delete pass", "-"),
        (
            "|Clerk| / :Erase the pass; / |System| / :Wait;",
            "person",
            "delete pass",
        ),
        (
            ":Clerk erases the pass; / :System waits;",
            "person",
            "delete pass",
        ),
    ] {
        let action = &actions(&Settings::default(), &[body])[0];
        assert_eq!(in_words(action), before);
        let line = action.account.setting.as_ref().unwrap();
        let changed = in_words(&actions(&settings(line), &[body])[0]);
        assert_eq!(changed, after, "{line}");
    }
}

#[test]
fn the_offered_setting_changes_the_reading_of_a_guard() {
    for (question, before, after) in [
        ("Is the order in hand?", "violation@4", ""),
        ("Got it?", "violation@4", ""),
        ("Does the order exist?", "", "violation@4"),
        ("Found?", "", "violation@4"),
        ("Order valid?", "", "violation@4"),
    ] {
        let body = format!(":Get order; / if ({question}) then (yes) / :Update order; / endif");
        assert_eq!(findings(&[&body]), before, "{question}");
        let guards = UseCases::new(&diagrams(&[&body]), &Settings::default())
            .unwrap()
            .guards();
        let line = guards[0].account.setting.as_ref().unwrap();
        assert_eq!(findings_with(&settings(line), &[&body]), after, "{line}");
    }
}

#[test]
fn settings_take_words_away() {
    for (line, text, expected) in [
        ("verbs.none = ['remove']", "Remove order", "-"),
        ("verbs.update = ['remove']", "Remove order", "update order"),
        ("words.none = ['page']", "Load page", "read page"),
        (
            "actions.'Bin it' = 'delete order'",
            "Bin it",
            "delete order",
        ),
    ] {
        assert_eq!(
            in_words(&actions(&settings(line), &[&format!(":{text};")])[0]),
            expected,
            "{line}"
        );
    }
}

#[test]
fn no_order_of_words_panics_or_reads_differently_twice() {
    let words = "find save add remove update create it the a of to into from for with and or not is if \
                 order orders line list table status data new both found exists system clerk tries \
                 pay Paid 3. ( ) , = ! \" 's é 删 - _ ?";
    let words = Vec::from_iter(words.split_whitespace());
    let (mut rng, settings) = (fastrand::Rng::with_seed(17), Settings::default());
    let mut recognised = 0;
    for _ in 0..400 {
        let mut text = || {
            let chosen = (0..rng.usize(1..7)).map(|_| words[rng.usize(..words.len())]);
            Vec::from_iter(chosen).join(" ")
        };
        let [first, second, question, label] = [(); 4].map(|()| text());
        let [question, label] = [question, label].map(|it| it.replace(['(', ')'], ""));
        let body = format!(
            ":find order; / :{first}; / if ({question}) then ({label}) / :{second}; / endif"
        );
        let diagrams = diagrams(&[
            &body,
            "title Line / [*] --> New : create / New --> Paid : pay",
        ]);
        let [one, other] = [(); 2].map(|()| {
            let use_cases = UseCases::new(&diagrams, &settings).unwrap();
            (use_cases.actions(), use_cases.guards())
        });
        assert_eq!(one, other, "{body}");
        recognised += one.0[1..]
            .iter()
            .filter(|it| !it.effects.is_empty())
            .count();
    }
    assert!(recognised > 20, "{recognised}");
}
