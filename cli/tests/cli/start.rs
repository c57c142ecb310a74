//! Models that have no initial state.

use crate::Folder;

#[test]
fn a_uppaal_model_that_cannot_start_is_an_error() {
    for invariant in ["n > 0", "x < 0", "x <= n - 1", "positive()"] {
        let model = format!(
            "int n; bool positive() {{ return n > 0; }} process Q() {{ state a; init a; }}
process P() {{ clock x; state a {{ {invariant} }}; init a; }} system Q, P;"
        );
        let folder = Folder::with(&[("m.xta", &model)]);
        for command in ["verify m.xta -q 'A[] false'", "check m.xta"] {
            let ran = folder.run(command).exits(2).complains("m.xta:2:");
            ran.complains("the invariant of `P` is false at the start");
        }
        folder.write(
            "m.xta",
            model
                .replace("int n;", "int n = 1;")
                .replace("x < 0", "x <= 0"),
        );
        folder.run("verify m.xta -q 'A[] false'").exits(1);
    }
}

#[test]
fn a_tchecker_model_that_cannot_start_gets_a_warning() {
    let model = "system:s\nclock:1:x\nprocess:P\nlocation:P:a{initial: : invariant: x < 0}\n";
    let folder = Folder::with(&[("m.tck", model)]);
    let verify = "verify m.tck -q 'A[] false'";
    folder.run(verify).exits(0).complains("no initial state");
    folder.write("m.tck", format!("{model}location:P:b{{initial:}}\n"));
    assert_eq!(folder.run(verify).exits(1).stderr, "");
}
