//! PyUPPAAL, unchanged, with tazo as its verifyta.
#![cfg(unix)]

use std::process::Command;

use crate::{Folder, Ran, example, tazo};

const SCRIPT: &str = "import pyuppaal
pyuppaal.set_verifyta_path('./verifyta')
model = pyuppaal.UModel('fischer.xml')
model.queries = ['E<> P(1).critical', 'E<> P(1).critical && P(2).critical', 'A[] owner < 2']
print(model.verify())
";

#[test]
#[ignore = "needs a Python with pyuppaal, in PYUPPAAL_PYTHON"]
fn umodel_verify_gets_the_right_verdicts() {
    let folder = Folder::with(&[("fischer.xml", &example("fischer.xml"))]);
    std::os::unix::fs::symlink(tazo(), folder.path("verifyta")).unwrap();
    let mut python = Command::new(std::env::var_os("PYUPPAAL_PYTHON").unwrap());
    python.args(["-c", SCRIPT]).current_dir(folder.path(""));
    let ran = Ran::from(python.output().unwrap()).exits(0);
    let lines = ran.stdout.lines();
    let verdicts: Vec<_> =
        (lines.filter_map(|line| line.strip_prefix(" -- Formula is "))).collect();
    assert_eq!(verdicts, ["satisfied.", "NOT satisfied.", "NOT satisfied."]);
}
