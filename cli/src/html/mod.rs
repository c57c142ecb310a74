//! What reports and prototypes share: pages from templates, each one file that needs no network.

mod provenance;

use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;

pub use self::provenance::{Provenance, remember_arguments};

/// The sources of one kind of page.
pub struct Sources {
    /// Each after its name, which ends in `.html`, so that it escapes what is put into it.
    pub templates: &'static [(&'static str, &'static str)],
    /// The style sheets, which the templates get as `style`.
    pub styles: &'static [&'static str],
    /// JavaScript modules, each after those that it imports. The templates get them as `script`.
    pub modules: &'static [&'static str],
}

/// A page that is ready to be rendered: a template's name, and what goes into it.
pub struct Html {
    template: &'static str,
    data: Value,
}

impl Html {
    pub fn new(template: &'static str, data: &impl Serialize) -> Self {
        let data = Serde(data).into();
        Self { template, data }
    }
}

/// Renders the pages of one command.
pub struct Renderer(Environment<'static>);

impl Renderer {
    pub fn new(sources: &Sources, provenance: &Provenance) -> Self {
        let mut environment = Environment::new();
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.add_filter("json", |value: Value| serde_json::json!(value).to_string());
        environment.add_global("style", Value::from_safe_string(sources.styles.concat()));
        environment.add_global("script", Value::from_safe_string(joined(sources.modules)));
        environment.add_global("provenance", Serde(provenance));
        let shared = ("provenance.html", include_str!("provenance.html"));
        for (name, source) in sources.templates.iter().copied().chain([shared]) {
            (environment.add_template(name, source)).expect("the templates are well formed");
        }
        Self(environment)
    }

    pub fn render(&self, html: Html) -> String {
        let rendered = (self.0.get_template(html.template)).and_then(|it| it.render(html.data));
        rendered.expect("the templates fit their data")
    }
}

/// Modules as one, since a page that is one file has nothing to import from. So each `import`
/// stands on one line and renames nothing, and no two modules declare the same name.
fn joined(modules: &[&str]) -> String {
    let lines = modules.iter().flat_map(|it| it.split_inclusive('\n'));
    lines.filter(|it| !it.starts_with("import ")).collect()
}
