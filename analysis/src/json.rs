//! Results as the JSON that the `tazo` command prints.
//!
//! These functions are for the results of tazo's crates. They panic on a value that JSON cannot
//! hold, such as a map whose keys are not text.

use serde::Serialize;

/// The version of the format, which every document carries. Fields are added, never renamed.
pub const SCHEMA: u32 = 1;

/// A JSON document: `"schema"`, then the fields of `body`.
pub fn document(body: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Document<'a, T> {
        schema: u32,
        #[serde(flatten)]
        body: &'a T,
    }
    let document = Document {
        schema: SCHEMA,
        body,
    };
    line(&document)
}

/// A value as JSON on one line, which ends with a newline.
pub fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results hold only text, numbers and maps by name") + "\n"
}
