//! What the fuzz targets do with their bytes. Any panic is a finding.

use std::io::{Cursor, Write};
use std::sync::LazyLock;

use flate2::{Compression, write::GzEncoder};
use tazo_certify::Certificate;
use tazo_checker::Query;
use tazo_checker::network::{EdgeId, LocationId, ProcessId};
use tazo_frontend::uml::{Diagrams, crud, timed};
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

/// Reads the stream of an Astah project. It is zipped here, as a changed archive fails its checksum.
pub fn astah(stream: &[u8]) {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    archive.start_file("EntityStore", stored).unwrap();
    archive.write_all(stream).unwrap();
    diagrams("input.asta", archive.finish().unwrap().get_ref());
}

/// Reads use cases, and translates them. The text above the diagram is their settings.
pub fn crud(bytes: &[u8]) {
    let start = bytes.iter().position(|&byte| byte == b'@');
    let (settings, diagrams) = bytes.split_at(start.unwrap_or(0));
    let settings = crud::Settings::parse("input.toml", settings).unwrap_or_default();
    let Ok(diagrams) = Diagrams::parse("input.puml", diagrams) else {
        return;
    };
    match crud::UseCases::new(&diagrams, &settings) {
        Ok(use_cases) => {
            let xml = use_cases.to_xml();
            if let Err(error) = Loader::new().parse("export", Format::UppaalXml, xml) {
                assert_eq!(error.kind, DiagnosticKind::Limit, "{error}");
            }
        }
        Err(error) => show(&error),
    }
}

/// Translates timed activities. The lines above the diagram are queries.
pub fn timed(bytes: &[u8]) {
    let Ok(diagrams) = Diagrams::parse("input.puml", bytes) else {
        return;
    };
    let text = String::from_utf8_lossy(bytes);
    let queries = text.lines().take_while(|line| !line.starts_with('@'));
    let mut options = timed::Options::default();
    options.queries = queries.take(3).map(String::from).collect();
    match timed::Translation::new(diagrams, &options) {
        Ok(translation) => translation.model().network().validate().unwrap(),
        Err(error) => {
            let is_generated = error.to_string().starts_with("<translation>");
            let is_own_fault = is_generated && error.kind == DiagnosticKind::Syntax;
            assert!(!is_own_fault, "{error}");
        }
    }
}

/// Checks the lines of a certificate, which are compressed here. No proof may show a wrong verdict.
pub fn certificate(lines: &[u8]) {
    static ASKED: LazyLock<(Model, Vec<Query>)> = LazyLock::new(|| {
        let text = include_str!("../../cli/tests/cli/released/certified.xta");
        let mut model = Loader::new()
            .parse("subject", Format::UppaalXta, text)
            .unwrap();
        let satisfied = [
            "A[] P.work imply x <= 2",
            "E<> P.late",
            "A[] not deadlock",
            "E<> P.work && P.k == 2",
        ];
        let queries = satisfied.map(|it| model.query(it).unwrap().query.unwrap());
        (model, queries.into())
    });
    let (model, queries) = &*ASKED;
    let mut file = GzEncoder::new(Vec::new(), Compression::none());
    file.write_all(lines).unwrap();
    let Ok(mut certificate) = Certificate::open(Cursor::new(file.finish().unwrap())) else {
        return;
    };
    while let Ok(Some(proof)) = certificate.next_proof() {
        let findings = proof.check(model.network(), model.overflow(), queries, 1);
        assert!(!findings.is_ok_and(|it| it.contains(&Ok(false))));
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
