//! What the tests share.

use tazo_checker::network::Expr;
use tazo_checker::{Quantity, Query};
use tazo_frontend::{Diagnostic, DiagnosticKind, Format, Loader, Model};

pub fn parse(format: Format, text: impl AsRef<[u8]>) -> Result<Model, Diagnostic> {
    Loader::new().parse("model", format, text)
}

pub fn xta(text: &str) -> Model {
    parse(Format::UppaalXta, text).unwrap_or_else(|error| panic!("{error}"))
}

/// A model of one process `P` with one edge, from `a` to `b`.
pub fn one_edge(declarations: &str, labels: &str) -> String {
    format!(
        "{declarations}\nprocess P() {{ state a, b; init a; trans a -> b {{ {labels} }}; }}\nsystem P;"
    )
}

pub fn compiled(model: &mut Model, formula: &str) -> Result<Query, Diagnostic> {
    model.query(formula).expect("a query").query
}

/// The values of a list of expressions after the update of the first edge, or the fault.
pub fn values_after_update(model: &mut Model, list: &str) -> Result<Vec<i32>, String> {
    let query = compiled(model, &format!("sup: {list}")).unwrap_or_else(|error| panic!("{error}"));
    let Query::Supremum(_, quantities) = query else {
        panic!("{query:?}");
    };
    let network = model.network();
    let update = network.processes[0]
        .edges
        .first()
        .map_or(&[][..], |edge| &edge.update);
    let value = |quantity| {
        let Quantity::Integer(expr) = quantity else {
            panic!("{quantity:?}");
        };
        let value = network.evaluate(&Expr::Sequence([update, &[expr]].concat()));
        value.map_err(|fault| model.excerpt(fault.site).expect("a site").text)
    };
    quantities.into_iter().map(value).collect()
}

/// Asserts the kind of a diagnostic, the text that it blames, and a part of its message.
#[track_caller]
pub fn assert_refused<T>(
    result: Result<T, Diagnostic>,
    kind: DiagnosticKind,
    blamed: &str,
    says: &str,
) {
    let Err(error) = result else {
        panic!("`{blamed}` was accepted, instead of \"{says}\"");
    };
    let text = error.excerpt.as_ref().map_or("", |excerpt| &excerpt.text);
    assert_eq!((error.kind, text), (kind, blamed), "{error}");
    assert!(error.message.contains(says), "{error}");
}

/// An XML model with something of everything that is drawn.
pub const GATE: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.6//EN' 'http://www.it.uu.se/research/group/darts/uppaal/flat-1_6.dtd'>
<nta>
<declaration>// Café
const int N = 2; chan go[N]; int n;</declaration>
<template>
<name x="5" y="5">Gate</name>
<parameter>const int[0,1] id</parameter>
<declaration>clock x;</declaration>
<location id="id0" x="10" y="20"><name x="1" y="2">Open</name>
<label kind="invariant" x="3" y="4">x &lt;= 5</label><label kind="comments">a &amp; b</label></location>
<location id="id1" x="30" y="40"><committed/></location>
<branchpoint id="id2" x="7" y="8"/>
<init ref="id0"/>
<transition><source ref="id0"/><target ref="id1"/>
<label kind="select">e : int[0,1]</label>
<label kind="guard" x="5" y="6">/* é */ x &gt;= 1 &amp;&amp;
  n &lt; 3 &amp;&amp; e != id</label>
<label kind="synchronisation">go[e]!</label>
<label kind="assignment"><![CDATA[n = n << 1]]></label>
<nail x="50" y="60"/></transition>
<transition><source ref="id1"/><target ref="id2"/><label kind="assignment">n = 1</label></transition>
<transition><source ref="id2"/><target ref="id0"/><label kind="assignment">n++</label><label kind="probability">3</label></transition>
<transition><source ref="id2"/><target ref="id1"/><label kind="guard">// none</label></transition>
</template>
<system>system Gate;</system>
<queries>
<query><formula>// only a comment</formula><comment/></query>
<query><formula>E&lt;&gt; Gate(0).Open // open
  and n &gt; 0</formula><comment>Déjà vu</comment><result outcome="failure" type="quality"/></query>
<query><formula>sup: n</formula><comment/><result outcome="success" type="quantity" value="7"/></query>
<query><formula>A[] (n</formula></query>
</queries>
</nta>
"#;
