//! Damaged files give an error or a sound graph, never a panic.

use fastrand::Rng;
use tazo_frontend::uml::Diagrams;

use crate::{PLANTUML, TOOLS};

/// Cuts, repeats or inserts something, at bounds that keep much of the syntax whole.
fn mutate(text: &mut String, rng: &mut Rng) {
    const PIECES: &[&str] = &[
        "é", "«", "»", "<<", ">>", "[", "]", "(", ")", "\"", "\\", "\n", ":", ";", "|", "#", "%",
        "-", "{", "}",
    ];
    let marks = [&['\n'][..], &['"'], &[' ', '\n', ':', '(', '<', '>']];
    let marks = marks[rng.usize(..marks.len())];
    let bounds: Vec<_> = text
        .match_indices(marks)
        .map(|(at, _)| at + 1)
        .chain([text.len()])
        .collect();
    let mut stretch = || {
        let first = rng.usize(..bounds.len());
        bounds[first]..bounds[(first + rng.usize(..2)).min(bounds.len() - 1)]
    };
    let (to, from) = (stretch(), stretch());
    let piece = if rng.bool() {
        text[from].to_owned()
    } else {
        PIECES[rng.usize(..PIECES.len())].to_owned()
    };
    text.replace_range(to, &piece);
}

#[test]
fn damaged_files_never_panic() {
    let mut rng = Rng::with_seed(1);
    let samples: Vec<_> = TOOLS
        .iter()
        .flat_map(|(_, text)| [*text, PLANTUML])
        .collect();
    let (mut loaded, mut refused) = (0, 0);
    for sample in samples.iter().cycle().take(2_000) {
        let mut text = (*sample).to_owned();
        (0..rng.usize(1..4)).for_each(|_| mutate(&mut text, &mut rng));
        match Diagrams::parse("test", &text) {
            Ok(diagrams) => {
                loaded += 1;
                for activity in &diagrams.activities {
                    for id in activity.edge_ids() {
                        let edge = &activity[id];
                        assert!(
                            activity[edge.source].outgoing.contains(&id)
                                && activity[edge.target].incoming.contains(&id),
                            "{text}"
                        );
                    }
                }
            }
            Err(error) => {
                refused += 1;
                assert!(error.to_string().starts_with("test:"), "{error}");
            }
        }
    }
    assert!(
        loaded > 200 && refused > 200,
        "{loaded} loaded, {refused} refused"
    );
}
