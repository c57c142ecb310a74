//! Lines of text in a drawing, and the room that they need.

use tazo_support::text;

/// The distance between two lines, as in UPPAAL's editor.
pub const LINE_HEIGHT: f64 = 17.0;

/// The size that the style sheet gives the text of a drawing.
const FONT_SIZE: f64 = 13.0;

/// Lines that tazo places itself wrap after this many characters.
const WRAP: usize = 30;

/// One text gives at most this many lines, of at most [`MAX_LINE`] characters.
const MAX_LINES: usize = 12;
const MAX_LINE: usize = 120;

/// Lines, each with the CSS class that colours it.
#[derive(Clone, Debug, Default)]
pub struct Caption(pub Vec<(&'static str, String)>);

impl Caption {
    /// Adds a text with the line breaks that it has.
    pub fn verbatim(mut self, class: &'static str, text: &str) -> Self {
        self.add(class, text.lines().map(str::to_owned));
        self
    }

    /// Adds a text, and breaks its long lines between words.
    pub fn wrapped(mut self, class: &'static str, text: &str) -> Self {
        let fits = |line: &str, word: &str| line.chars().count() + word.chars().count() < WRAP;
        self.add(class, text.lines().flat_map(|line| wrap(line, fits)));
        self
    }

    /// The same words, in lines that fill a width. A longer word sticks out.
    pub fn refilled(&self, room: f64) -> Self {
        let fits = |line: &str, word: &str| width(line) + width(" ") + width(word) <= room;
        let mut refilled = Self::default();
        for lines in self.0.chunk_by(|a, b| a.0 == b.0) {
            let words: Vec<_> = lines.iter().map(|(_, line)| line.as_str()).collect();
            refilled.add(lines[0].0, wrap(&words.join(" "), fits).into_iter());
        }
        refilled
    }

    fn add(&mut self, class: &'static str, mut lines: impl Iterator<Item = String>) {
        let shown = lines.by_ref().take(MAX_LINES);
        (self.0).extend(shown.map(|line| (class, text::shortened(&line, MAX_LINE))));
        self.0
            .extend(lines.next().map(|_| (class, "...".to_owned())));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn width(&self) -> f64 {
        let widths = self.0.iter().map(|(_, line)| width(line));
        widths.fold(0.0, f64::max)
    }

    pub fn height(&self) -> f64 {
        self.0.len() as f64 * LINE_HEIGHT
    }
}

/// No less than the width of a line in Helvetica and the fonts that share its metrics.
pub fn width(line: &str) -> f64 {
    let ems = |c: char| match c {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | '\'' | '|' => 0.29,
        'f' | 't' | 'r' | '!' | ':' | ';' | '(' | ')' | '[' | ']' | '-' | '/' => 0.36,
        'm' | 'w' | 'M' | 'W' | '@' | '%' => 0.95,
        'A'..='Z' | '&' => 0.76,
        '\0'..='\u{2ff}' => 0.6,
        '\u{300}'..='\u{10ff}' => 0.72,
        _ => 1.1,
    };
    line.chars().map(ems).sum::<f64>() * FONT_SIZE
}

/// Breaks a text between words. `fits` tells whether a line has room for one more.
fn wrap(text: &str, fits: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if fits(line, word) => line.extend([" ", word]),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
