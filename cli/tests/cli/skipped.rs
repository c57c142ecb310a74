//! The parts of an XML model that UPPAAL's parser skips.

use crate::{Folder, Ran};

/// Verifies a model with more XML in its root, its template, a location and an edge.
fn verify([root, template, location, edge]: [&str; 4]) -> Ran {
    let model = format!(
        "<nta><declaration/><template><name>P</name>{template}
        <location id='a'>{location}</location><location id='b'><name>b</name></location>
        <init ref='a'/><transition><source ref='a'/><target ref='b'/>{edge}</transition>
        </template><system>system P;</system>{root}</nta>"
    );
    Folder::with(&[("m.xml", &model)]).run("verify m.xml -q 'E<> P.b'")
}

fn everywhere(xml: &str) -> impl Iterator<Item = Ran> {
    (0..4).map(move |at| verify(std::array::from_fn(|it| if it == at { xml } else { "" })))
}

#[test]
fn what_is_unknown_is_skipped_with_a_warning_if_it_has_text() {
    for ran in everywhere("<label kind='gaurd'>false</label>") {
        ran.exits(0).complains("warning: `gaurd` has no meaning");
    }
    for ran in everywhere("<layout><hint>left</hint></layout>") {
        ran.exits(0).complains("warning: `layout` has no meaning");
    }
    for ran in everywhere("<colour value='red'/><label kind='note'> </label>") {
        assert_eq!(ran.exits(0).stderr, "");
    }
}

#[test]
fn the_simulators_settings_are_skipped_in_silence() {
    let settings = "<simulator><plot-widget><expression>n</expression></plot-widget></simulator>";
    assert_eq!(verify([settings, "", "", ""]).exits(0).stderr, "");
}

#[test]
fn nothing_is_dropped_from_inside_a_part_or_a_formula() {
    let guard = "<label kind='guard'>false</label>";
    for parts in [
        ["", "", "", &format!("<nail x='0' y='0'>{guard}</nail>")],
        ["", "", &format!("<urgent>{guard}</urgent>"), ""],
        [
            "",
            &format!("<branchpoint id='c'>{guard}</branchpoint>"),
            "",
            "",
        ],
        ["", "", "", "<target ref='a'/>"],
    ] {
        verify(parts).exits(2).complains("out of place");
    }
    let query = "<queries><query><formula>A[] true <br/> and P.b</formula></query></queries>";
    verify([query, "", "", ""]).exits(2).complains("only text");
}

#[test]
fn a_part_of_the_model_is_never_skipped() {
    let guard = "<label kind='guard'>false</label>";
    verify(["", "", guard, ""])
        .exits(2)
        .complains("out of place");
    for xml in [&format!("<group>{guard}</group>"), "<label>false</label>"] {
        everywhere(xml).for_each(|ran| _ = ran.exits(2).complains("out of place"));
    }
}
