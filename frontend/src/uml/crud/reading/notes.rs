//! The `pre:` and `post:` notes that make the navigation model.

use super::phrase::{Joint, Word, key, spelling, words};
use super::remarks::Remarks;
use super::settings::{List, Settings};
use crate::uml::words::{after_words, one_line};
use crate::uml::{Activity, Node, NodeKind, Note};

/// One entry of a list of labels.
#[derive(Clone, Debug)]
pub(super) struct Item {
    /// The label, without `not`.
    pub text: String,
    pub key: String,
    pub held: bool,
    /// The two sides of `OBJECT is STATE` or `OBJECT is not STATE`.
    pub sentence: Option<(Vec<Word>, Vec<Word>)>,
    /// False for `not LABEL`, which speaks only of the label.
    pub is_claim: bool,
    /// Whether it is `OBJECT exists`, which needs no use case to grant it.
    pub is_everyday: bool,
}

const PRE: [&str; 3] = ["pre", "precondition", "pre-condition"];
const POST: [&str; 3] = ["post", "postcondition", "post-condition"];

/// What an activity needs to start.
pub(super) fn pre(activity: &Activity, settings: &Settings) -> Vec<Item> {
    let initial = (activity.nodes.iter()).filter(|node| node.kind == NodeKind::Initial);
    let notes = initial.flat_map(|node| &node.notes).chain(&activity.notes);
    notes.flat_map(|note| items(note, PRE, settings)).collect()
}

/// What a final node grants and claims.
pub(super) fn post(node: &Node, settings: &Settings) -> Vec<Item> {
    let notes = node.notes.iter().filter(|_| node.kind == NodeKind::Final);
    notes.flat_map(|note| items(note, POST, settings)).collect()
}

/// Reports the lists that stand where they mean nothing.
pub(super) fn report_misplaced(activity: &Activity, remarks: &mut Remarks) {
    let on_nodes = activity.nodes.iter().map(|it| (&it.notes, &it.kind));
    let on_edges = (activity.edges.iter()).map(|it| (&it.notes, &NodeKind::Merge));
    let loose = [(&activity.notes, &NodeKind::Initial)];
    for (notes, kind) in on_nodes.chain(on_edges).chain(loose) {
        for note in notes {
            if *kind != NodeKind::Initial && !lists(note, PRE).is_empty() {
                let message = "a `pre:` note counts only on an initial node";
                remarks.warn(&note.origin, message);
            }
            if *kind != NodeKind::Final && !lists(note, POST).is_empty() {
                let message = "a `post:` note counts only on a final node";
                remarks.warn(&note.origin, message);
            }
        }
    }
}

fn after_heading<'t>(line: &'t str, headings: [&str; 3]) -> Option<&'t str> {
    let mut headings = headings.iter();
    headings.find_map(|heading| after_words(line, heading)?.strip_prefix(':'))
}

/// The lines of a note's lists. A list goes on after a comma, or if it starts below its heading.
fn lists<'n>(note: &'n Note, headings: [&str; 3]) -> Vec<&'n str> {
    let (mut lines, mut goes_on, mut is_below) = (Vec::new(), false, false);
    for line in note.text.lines() {
        if let Some(list) = after_heading(line, headings) {
            lines.push(list);
            is_below = list.trim().is_empty();
        } else if (goes_on || is_below)
            && [PRE, POST].map(|it| after_heading(line, it)) == [None; 2]
        {
            lines.push(line.trim_start_matches(['*', '-', '•']));
        } else {
            (goes_on, is_below) = (false, false);
            continue;
        }
        goes_on = line.ends_with(',');
    }
    lines
}

fn items(note: &Note, headings: [&str; 3], settings: &Settings) -> Vec<Item> {
    let lines = lists(note, headings).into_iter();
    let entries = lines.flat_map(|line| line.split([',', ';', '、', '，']));
    let entries = entries.flat_map(|entry| entry.split(" and "));
    entries.filter_map(|entry| item(entry, settings)).collect()
}

/// The subject of `OBJECT exists` or `OBJECT must already exist`.
fn said_to_exist<'w>(words: &'w [Word], settings: &Settings) -> Option<&'w [Word]> {
    let (last, before) = words.split_last()?;
    let is_named =
        |it: &Word| !settings.is(List::Auxiliaries, it) && !settings.is(List::Fillers, it);
    let subject = &before[..=before.iter().rposition(is_named)?];
    let is_denied = subject.iter().any(|it| settings.is(List::Negations, it));
    (last.is_any(&["exists", "exist"]) && !is_denied).then_some(subject)
}

fn item(entry: &str, settings: &Settings) -> Option<Item> {
    let negated = after_words(entry, "not");
    let entry = negated.unwrap_or(entry);
    let mut words = settings.without_articles(&words(entry));
    let mut item = Item {
        text: one_line(entry),
        key: String::new(),
        held: negated.is_none(),
        sentence: None,
        is_claim: negated.is_none(),
        is_everyday: false,
    };
    if let Some(subject) = said_to_exist(&words, settings) {
        words = [subject, &self::words("is bound")].concat();
        item.is_everyday = true;
    }
    let is = words
        .iter()
        .position(|word| word.key == "is" && word.joint == Joint::Space);
    if let Some(is) = is.filter(|&is| is > 0) {
        if words.get(is + 1).is_some_and(|word| word.key == "not") {
            words.remove(is + 1);
            (item.text, item.held) = (spelling(&words), !item.held);
        }
        item.sentence = Some((words[..is].to_vec(), words[is + 1..].to_vec()));
    }
    item.key = key(&words);
    (!item.key.is_empty()).then_some(item)
}
