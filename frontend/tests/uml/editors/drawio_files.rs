//! The ways in which draw.io saves a drawing, and files that are damaged or too large.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::{DeflateEncoder, ZlibEncoder};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tazo_frontend::DiagnosticKind::{Invalid, Limit, Syntax, Unreadable, Unsupported};

use super::drawing::{Drawing, START};
use super::{read, refused, survives_damage};

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// A page whose content is deflated, and then in base64.
fn compressed(content: &str) -> String {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_bytes()).unwrap();
    let packed = BASE64_STANDARD.encode(encoder.finish().unwrap());
    format!("<mxfile><diagram name=\"Page-1\">\n  {packed}\n</diagram></mxfile>")
}

fn svg(content: &str) -> String {
    let content = quick_xml::escape::escape(content);
    format!("<!DOCTYPE svg>\n<svg content=\"{content}\"><g><text>Pay</text></g></svg>")
}

fn png(
    add_text: impl Fn(&mut png::Encoder<&mut Vec<u8>>) -> Result<(), png::EncodingError>,
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    add_text(&mut encoder).unwrap();
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[0])
        .unwrap();
    bytes
}

fn drawing() -> Drawing {
    let start = Drawing::default().shape("s", START, "", [0, 0, 30, 30]);
    start
        .action("Réserver 100% + 1", 0, 100)
        .chain(&["s", "Réserver 100% + 1"])
}

#[test]
fn a_drawing_is_the_same_however_it_is_saved() {
    let (plain, model) = (drawing().file("Page-1"), drawing().model());
    let packed = compressed(&encoded(&model));
    let expected = read(&plain, &[]);
    assert_eq!(expected.activities[0].nodes[1].name, "Réserver 100% + 1");
    let latin = format!("<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>{plain}");
    let saved: [Vec<u8>; _] = [
        model.clone().into(),
        packed.clone().into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        format!("\u{feff}{plain}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        latin.chars().map(|c| c as u8).collect(),
        svg(&plain).into(),
        svg(&packed).into(),
        svg(&encoded(&plain)).into(),
        png(|it| it.add_text_chunk("mxfile".into(), encoded(&plain))),
        png(|it| it.add_text_chunk("mxfile".into(), encoded(&encoded(&packed)))),
        png(|it| it.add_ztxt_chunk("mxGraphModel".into(), encoded(&plain).replace("%20", "+"))),
    ];
    for (index, bytes) in saved.iter().enumerate() {
        assert_eq!(
            format!("{:?}", read(bytes, &[])),
            format!("{expected:?}"),
            "{index}"
        );
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_place() {
    let plain = drawing().file("Lend");
    refused(
        &plain[..plain.len() - 9],
        Syntax,
        "test:1:1: error: this is not well-formed XML",
    );
    refused(
        plain.replace("y=\"100\"", "y=\"low\""),
        Syntax,
        "page \"Lend\", element 4: the coordinate `low`",
    );
    refused(
        plain.replace("id=\"e2\"", "id=\"s\""),
        Invalid,
        "also has the id `s`",
    );
    refused(
        "<mxfile><diagram name=\"A\">*</diagram></mxfile>",
        Unreadable,
        "the compressed page `A`",
    );
    refused(
        compressed("<mxGraphModel><root>"),
        Syntax,
        "the compressed page `Page-1`, at byte 14",
    );
    refused("<svg/>", Unsupported, "Include a copy of my diagram");
    refused(png(|_| Ok(())), Unsupported, "Include a copy of my diagram");
    refused(
        &png(|_| Ok(()))[..20],
        Unreadable,
        "the picture cannot be decoded",
    );
    survives_damage(include_bytes!("../tools/drawio.drawio"), <[u8]>::to_vec);
}

#[test]
fn bombs_are_past_a_limit() {
    let many = |content: String, copies| {
        let page = compressed(&format!("<mxGraphModel>{content}</mxGraphModel>"));
        page.repeat(copies).replace("</mxfile><mxfile>", "")
    };
    refused(many(" ".repeat(1 << 20), 64), Limit, "bytes unzipped");
    refused(
        many("<a/>".repeat(10_000), 50),
        Limit,
        "500000 XML elements",
    );
    let mut chunk = ZlibEncoder::new(b"mxGraphModel\0\0".to_vec(), Compression::fast());
    chunk.write_all(&vec![b' '; 65 << 20]).unwrap();
    let mut picture = Vec::new();
    let mut writer = png::Encoder::new(&mut picture, 1, 1)
        .write_header()
        .unwrap();
    writer
        .write_chunk(png::chunk::zTXt, &chunk.finish().unwrap())
        .unwrap();
    writer.write_image_data(&[0]).unwrap();
    writer.finish().unwrap();
    refused(picture, Limit, "bytes unzipped");
}

#[test]
fn cycles_and_crowds_are_past_a_limit() {
    let cycle = drawing()
        .within("y")
        .action("x", 0, 0)
        .within("x")
        .action("y", 0, 0);
    refused(cycle.file("Lend"), Limit, "levels of nesting");
    let many = drawing().cell(&"<mxCell/>".repeat(50_000));
    refused(
        many.file("Lend"),
        Limit,
        "page \"Lend\": this is past the limit of 50000 shapes",
    );
    let heap = (0..3_200).fold(drawing(), |all, it| all.action(&format!("step{it}"), 0, 0));
    refused(heap.file("Lend"), Limit, "pairs of neighbours");
    refused(
        drawing().file(&"x".repeat(501)),
        Limit,
        "the name of a diagram",
    );
}

#[test]
fn a_long_flow_loads() {
    let names: Vec<_> = (0..3_000).map(|it| format!("step{it}")).collect();
    let boxes = (names.iter().zip(0..)).fold(Drawing::default(), |all, (name, row)| {
        all.action(name, 0, 80 * row)
    });
    let flow = boxes.chain(&Vec::from_iter(names.iter().map(String::as_str)));
    assert_eq!(
        read(flow.file("Long"), &[]).activities[0].edges.len(),
        2_999
    );
}
