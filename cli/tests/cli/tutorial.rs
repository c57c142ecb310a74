//! The tutorial on automata shows what tazo prints.

use crate::{Folder, Ran};

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");
const MODEL: &str = include_str!("../../../models/crossing.xta");

#[test]
fn its_commands_print_what_it_says_before_and_after_the_mend() {
    let (folder, mut commands) = (Folder::with(&[]), 0);
    for block in TUTORIAL.split("```").skip(1).step_by(2) {
        let (kind, text) = block.split_once('\n').unwrap();
        let (first, rest) = text.split_once('\n').unwrap();
        match kind {
            "c" => {
                assert_eq!(text, MODEL);
                folder.write("crossing.xta", text);
            }
            "diff" => folder.write(
                "crossing.xta",
                MODEL.replace(&first[1..], rest[1..].trim_end()),
            ),
            _ => {
                let words = shlex::split(first.strip_prefix("$ tazo verify ").unwrap());
                let output = folder.command("verify").args(words.unwrap()).output();
                let printed = Ran::from(output.unwrap()).stdout;
                // An ellipsis stands for a time.
                (rest.split('…')).fold(&printed[..], |left, part| {
                    left.split_once(part).expect(part).1
                });
                commands += 1;
            }
        }
    }
    assert_eq!(commands, 3);
}
