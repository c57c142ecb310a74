//! What the fuzz targets do with their bytes. Any panic is a finding.

use std::sync::LazyLock;

use tazo_checker::network::{EdgeId, LocationId, ProcessId};
use tazo_frontend::uml::Diagrams;
use tazo_frontend::{Diagnostic, DiagnosticKind, Format, Loader, Model, ModelQuery};

/// What queries are asked about.
static SUBJECT: LazyLock<Model> = LazyLock::new(|| {
    let text = "typedef int[1,3] id_t; typedef scalar[2] S; int n, v[id_t]; clock x, y[S];
        struct { int a; bool b; } r; double d; int f(int a) { return a + n; }
        process P(const id_t i) { int k; clock z; state a, b; init a; } system P;";
    Loader::new()
        .parse("subject", Format::UppaalXta, text)
        .unwrap()
});

/// Reads a model, and then everything that it offers.
pub fn model(format: Format, bytes: &[u8]) {
    let mut model = match Loader::new().parse("input", format, bytes) {
        Ok(model) => model,
        Err(error) => {
            let is_invalid_network = error.kind == DiagnosticKind::Limit
                && !error.message.contains("limit")
                && !error.message.contains("deep");
            assert!(!is_invalid_network, "{error}");
            return show(&error);
        }
    };
    let queries = model.own_queries();
    check(&model, &queries);
    for (process, it) in (0..).map(ProcessId).zip(&model.network().processes).take(8) {
        for location in 0..it.locations.len() as u32 {
            model.location(process, LocationId(location));
        }
        for edge in 0..it.edges.len() as u32 {
            model.edge(process, EdgeId(edge));
        }
    }
}

/// Reads a `.q` file.
pub fn queries(bytes: &[u8]) {
    let mut model = SUBJECT.clone();
    match model.parse_queries("input.q", bytes) {
        Ok(queries) => check(&model, &queries),
        Err(error) => show(&error),
    }
}

/// Reads UML diagrams.
pub fn diagrams(name: &str, bytes: &[u8]) {
    if let Err(error) = Diagrams::parse(name, bytes) {
        show(&error);
    }
}

fn check(model: &Model, queries: &[ModelQuery]) {
    model.network().validate().unwrap();
    let errors = queries.iter().filter_map(|it| it.query.as_ref().err());
    errors.chain(model.warnings()).for_each(show);
}

fn show(error: &Diagnostic) {
    assert!(error.to_string().contains(&error.message));
}
