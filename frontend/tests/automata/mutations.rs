//! Damaged inputs give a model or a message, and never a panic.

use fastrand::Rng;
use tazo_checker::network::{EdgeId, ProcessId};
use tazo_frontend::{DiagnosticKind, Format};

use crate::support::{GATE, parse};
use crate::tchecker::PAIR;

const RICH: &str = r#"const int N = 2; typedef int[0, N] id_t; typedef scalar[2] S; double d = 0.5;
typedef struct { int a; bool b[2]; } R; R r[id_t]; const R K = { 1, { true, false } };
struct { clock c; int k; } m[2]; meta int n; clock x, y[S]; urgent broadcast chan c[2]; chan go;
chan priority c[0] < default < go;
R get(const R &p, int i) { R q = p; for (j : int[0,1]) q.b[j] |= i > j; return i ? q : K; }
void run(int &v, clock &z) { int i; while (i < 3) { if (v++ > 2) break; else i += 1; } z = v; d = z * 2; }
process P(const id_t id, int &v, chan &out) {
    clock z; state a { z <= 3 && forall (s : S) y[s]' == n }, b; branchpoint p; commit b; init a;
    trans a -> p { select e : id_t; guard z - x > e && (v imply m[0].c < 2); sync out!; },
        p -> b { assign r[id] = get(r[n], abs(v)), run(v, z), x = n ? 0 : z, m[0] = m[n]; },
        b -> a { guard sum (i : id_t) r[i].a == id && r[0] != K; sync c[v]?; };
}
Q(const id_t i) = P(i, r[i].a, go); system Q;
query { A[] forall (i : id_t) Q(i).a imply Q(n).z < 4 or deadlock } query { sup { Q(0).b } : x, n }"#;

/// Splits a text into runs of word characters and single other bytes.
fn pieces(text: &str) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.as_bytes()
        .chunk_by(|a, b| is_word(a) && is_word(b))
        .collect()
}

fn mutated(original: &[&[u8]], random: &mut Rng) -> Vec<u8> {
    let mut pieces = original.to_vec();
    for _ in 0..random.usize(1..3) {
        let (at, other) = (random.usize(..pieces.len()), random.usize(..original.len()));
        let is_alike = |piece: &&&[u8]| {
            piece[0].is_ascii_alphanumeric() == pieces[at][0].is_ascii_alphanumeric()
        };
        match random.u8(..8) {
            0 => _ = pieces.remove(at),
            1 => pieces.insert(at, original[other]),
            2 => {
                pieces[at] = random
                    .choice([&b"-2147483648"[..], b"0", b"\xff", b"1e99"])
                    .unwrap()
            }
            // A word for a word gets past the parser most often.
            _ => {
                pieces[at] = original[other..]
                    .iter()
                    .find(is_alike)
                    .unwrap_or(&original[0])
            }
        }
    }
    pieces.concat()
}

#[test]
fn damaged_files_never_panic() {
    let rounds = std::env::var("TAZO_MUTATIONS").map_or(700, |rounds| rounds.parse().unwrap());
    let pair = PAIR.replace("UPDATE", "local i; while i < 2 do i = i + 1; x[i] = n end");
    for (format, text) in [
        (Format::UppaalXta, RICH),
        (Format::UppaalXml, GATE),
        (Format::TChecker, &pair),
    ] {
        parse(format, text).unwrap();
        let (original, mut random, mut loaded) = (pieces(text), Rng::with_seed(1), 0);
        for _ in 0..rounds {
            let bytes = mutated(&original, &mut random);
            let errors = match parse(format, &bytes) {
                Ok(mut model) => {
                    loaded += 1;
                    let queries = model.own_queries();
                    model.network().validate().unwrap();
                    for edge in 0..model.network().processes[0].edges.len() {
                        assert!(model.edge(ProcessId(0), EdgeId(edge as u32)).position.line > 0);
                    }
                    queries
                        .into_iter()
                        .filter_map(|it| it.query.err())
                        .collect()
                }
                Err(error) => vec![error],
            };
            for error in errors {
                // A limit without a position is a network that the checker would refuse.
                let is_invalid_network =
                    error.kind == DiagnosticKind::Limit && error.excerpt.is_none();
                assert!(
                    !is_invalid_network,
                    "{error}\n{}",
                    String::from_utf8_lossy(&bytes)
                );
                assert!(error.to_string().contains(&error.message));
            }
        }
        assert!(
            loaded > rounds / 50,
            "only {loaded} of {format:?} got as far as a network"
        );
    }
}
