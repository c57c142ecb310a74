//! The tool that wrote a file, and how it encodes text.

use percent_encoding::percent_decode_str;

/// The tools whose habits would be wrong to assume of the others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Astah,
    EnterpriseArchitect,
    StarUml,
    VisualParadigm,
    Other,
}

impl Tool {
    /// The tool that calls itself by this name.
    pub fn named(exporter: &str) -> Self {
        match exporter.trim() {
            name if name.starts_with("Jomt") => Self::Astah,
            "Enterprise Architect" => Self::EnterpriseArchitect,
            "StarUML" => Self::StarUml,
            "Visual Paradigm" => Self::VisualParadigm,
            _ => Self::Other,
        }
    }

    /// StarUML and Astah encode text as in a URL.
    pub fn decode(self, text: String) -> String {
        let encoded = match self {
            Self::StarUml => text,
            Self::Astah => text.replace('+', " "),
            _ => return text,
        };
        let decoded = percent_decode_str(&encoded).decode_utf8().map(String::from);
        decoded.unwrap_or(encoded)
    }
}
