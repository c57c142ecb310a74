//! Zipped projects: MagicDraw's `.mdzip`, ArgoUML's `.zargo` and Astah's `.asta`.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::astah;
use crate::uml::limits::UNZIPPED_BYTES;
use crate::{Diagnostic, DiagnosticKind};

/// How the names of the members that hold a model end.
const MODELS: &[&str] = &[
    ".uml_model.model",
    ".uml_model.shared_model",
    ".mdxml",
    ".xmi",
    ".uml",
];

/// The content of a member that holds a model.
pub enum Model {
    Xmi(Vec<u8>),
    Astah(Vec<u8>),
}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

pub fn models(name: &str, bytes: &[u8]) -> Result<Vec<Model>, Diagnostic> {
    let refuse = |kind, message| Diagnostic::in_file(kind, name, message);
    let damaged = |error: &dyn std::error::Error| {
        refuse(
            DiagnosticKind::Unreadable,
            format!("cannot unzip the file: {error}"),
        )
    };
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let count = archive.len();
    let mut left = UNZIPPED_BYTES.max;
    let mut models = Vec::new();
    for index in 0..count {
        let member = archive.by_index(index).map_err(|error| damaged(&error))?;
        let ends_with = |end: &&str| member.name_raw().ends_with(end.as_bytes());
        let kind = if MODELS.iter().any(ends_with) || count == 1 && ends_with(&".xml") {
            Model::Xmi
        } else if member.name_raw() == astah::MEMBER.as_bytes() {
            Model::Astah
        } else {
            continue;
        };
        // The size that an archive declares need not be true.
        let mut model = Vec::new();
        member
            .take(left as u64 + 1)
            .read_to_end(&mut model)
            .map_err(|error| damaged(&error))?;
        let too_large = || refuse(DiagnosticKind::Limit, UNZIPPED_BYTES.exceeded());
        left = left.checked_sub(model.len()).ok_or_else(too_large)?;
        models.push(kind(model));
    }
    if models.is_empty() {
        let message = "this zip archive holds no XMI; export the model as XMI".to_owned();
        return Err(refuse(DiagnosticKind::Unsupported, message));
    }
    Ok(models)
}
