//! XML namespaces. A file may bind any prefix to those of XMI and of XML Schema instances.

use std::borrow::Cow;

use hashbrown::HashMap;

/// Each version of XMI has a namespace of its own, with one of these in it.
const XMI: [&str; 2] = ["omg.org/XMI", "omg.org/spec/XMI"];
const XSI: &str = "w3.org/2001/XMLSchema-instance";

/// Whether an XML text declares the namespace or the version of XMI.
pub(in crate::uml::readers) fn is_in(text: &str) -> bool {
    (XMI.iter().chain(&["xmlns:xmi", "xmi.version"])).any(|mark| text.contains(mark))
}

/// The prefixes that the open elements declare.
#[derive(Default)]
pub(super) struct Namespaces {
    /// For each prefix, from its outermost declaration in: the usual prefix of that namespace.
    usual: HashMap<String, Vec<Option<&'static str>>>,
    /// What each open element declares.
    declared: Vec<Vec<String>>,
}

impl Namespaces {
    pub fn open(&mut self, attributes: &[(&str, impl AsRef<str>)]) {
        let mut declared = Vec::new();
        for (key, namespace) in attributes {
            if let Some(prefix) = key.strip_prefix("xmlns:") {
                let has = |part: &&str| namespace.as_ref().contains(part);
                let usual = (XMI.iter().any(has).then_some("xmi")).or(has(&XSI).then_some("xsi"));
                self.usual.entry_ref(prefix).or_default().push(usual);
                declared.push(prefix.to_owned());
            }
        }
        self.declared.push(declared);
    }

    pub fn close(&mut self) {
        for prefix in self.declared.pop().unwrap_or_default() {
            self.usual.entry(prefix).or_default().pop();
        }
    }

    /// An attribute's name, with `xmi` or `xsi` for whichever prefix stands for those.
    pub fn usual<'a>(&self, name: &'a str) -> Cow<'a, str> {
        let renamed = name.split_once(':').and_then(|(prefix, local)| {
            let usual = (*self.usual.get(prefix)?.last()?)?;
            (usual != prefix).then(|| format!("{usual}:{local}"))
        });
        renamed.map_or(name.into(), Into::into)
    }
}
