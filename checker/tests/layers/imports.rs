//! Reads which modules each source file of the workspace names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A crate's name, then those of the modules within it.
pub type Module = Vec<String>;

/// The source of each module that has a file.
pub type Sources = BTreeMap<Module, String>;

/// The libraries of the workspace.
pub fn sources() -> Sources {
    let (root, mut sources) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join(".."),
        Sources::new(),
    );
    for package in fs::read_dir(root).unwrap().map(|it| it.unwrap().path()) {
        if package.join("src/lib.rs").exists() {
            let manifest = fs::read_to_string(package.join("Cargo.toml")).unwrap();
            let name = manifest.lines().find_map(|it| it.strip_prefix("name = "));
            let name = name.unwrap().trim_matches('"').replace('-', "_");
            read_folder(&package.join("src"), &[name], &mut sources);
        }
    }
    sources
}

fn read_folder(folder: &Path, module: &[String], sources: &mut Sources) {
    for path in fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let child = [module, &[name.to_owned()]].concat();
        if path.is_dir() && name != "bin" {
            read_folder(&path, &child, sources);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let is_root = matches!(name, "lib" | "mod");
            let module = if is_root { module.to_vec() } else { child };
            sources.insert(module, fs::read_to_string(path).unwrap());
        }
    }
}

/// A path as it is written in a module.
struct Mention {
    within: Module,
    path: Vec<String>,
    /// The name that a `use` gives it.
    imported_as: Option<String>,
}

/// Each pair of a module and one that it names, with re-exports followed to their definitions.
pub fn imports(sources: &Sources) -> BTreeSet<(Module, Module)> {
    let mut mentions = Vec::new();
    for (module, source) in sources {
        scan(
            source.parse::<TokenStream>().unwrap(),
            module,
            &mut mentions,
        );
    }
    let imported = mentions.iter().filter_map(|it| {
        let name = it.imported_as.as_ref()?;
        Some(((&it.within[..], &name[..]), it))
    });
    let resolver = Resolver {
        sources,
        imported: imported.collect(),
    };
    let pair = |it: &Mention| Some((it.within.clone(), resolver.resolve(it)?));
    mentions.iter().filter_map(pair).collect()
}

fn scan(tokens: TokenStream, within: &Module, mentions: &mut Vec<Mention>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let (mut rest, mut is_use) = (&tokens[..], false);
    while let [first, others @ ..] = rest {
        match (first, others) {
            (
                TokenTree::Ident(word),
                [TokenTree::Ident(name), TokenTree::Group(body), after @ ..],
            ) if word == "mod" => {
                scan(
                    body.stream(),
                    &[&within[..], &[name.to_string()]].concat(),
                    mentions,
                );
                rest = after;
            }
            (TokenTree::Ident(_), _) if after_colons(others).is_some() => {
                rest = tree(rest, Vec::new(), &mut |path, name| {
                    mentions.push(Mention {
                        within: within.clone(),
                        path,
                        imported_as: is_use.then_some(name),
                    });
                });
            }
            (TokenTree::Group(group), _) => {
                // `pub(in crate::module)` imports nothing.
                let first = group.stream().into_iter().next();
                if !matches!(first, Some(TokenTree::Ident(word)) if word == "in") {
                    scan(group.stream(), within, mentions);
                }
                rest = others;
            }
            _ => rest = others,
        }
        is_use = matches!(first, TokenTree::Ident(word) if word == "use");
    }
}

fn after_colons(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    match tokens {
        [TokenTree::Punct(a), TokenTree::Punct(b), rest @ ..] => {
            (a.as_char() == ':' && b.as_char() == ':').then_some(rest)
        }
        _ => None,
    }
}

/// Reports each path of a tree such as `a::{b, c::d as e}` with its name, and gives what follows.
fn tree<'t>(
    tokens: &'t [TokenTree],
    mut path: Vec<String>,
    report: &mut dyn FnMut(Vec<String>, String),
) -> &'t [TokenTree] {
    match tokens {
        [TokenTree::Ident(segment), rest @ ..] => {
            path.push(segment.to_string());
            let name = match (after_colons(rest), rest) {
                (Some(rest), _) => return tree(rest, path, report),
                (_, [TokenTree::Ident(word), TokenTree::Ident(name), ..]) if word == "as" => name,
                _ => segment,
            };
            report(path, name.to_string());
            rest
        }
        [TokenTree::Group(group), rest @ ..] if group.delimiter() == Delimiter::Brace => {
            let inside: Vec<_> = group.stream().into_iter().collect();
            let is_comma =
                |it: &TokenTree| matches!(it, TokenTree::Punct(it) if it.as_char() == ',');
            for branch in inside.split(is_comma).filter(|it| !it.is_empty()) {
                tree(branch, path.clone(), report);
            }
            rest
        }
        _ => {
            report(path, "*".to_owned());
            tokens
        }
    }
}

struct Resolver<'a> {
    sources: &'a Sources,
    imported: BTreeMap<(&'a [String], &'a str), &'a Mention>,
}

impl Resolver<'_> {
    /// The module that defines what a path names, if it is in the workspace.
    fn resolve(&self, mention: &Mention) -> Option<Module> {
        let mut module = mention.within.clone();
        for (index, segment) in mention.path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            let import = self.imported.get(&(&module[..], &segment[..]));
            match &segment[..] {
                "crate" => module.truncate(1),
                "super" => _ = module.pop(),
                "self" => {}
                _ if self.sources.contains_key(&child) => module = child,
                _ if let Some(import) = import.filter(|it| !std::ptr::eq(**it, mention)) => {
                    module = self.resolve(import)?;
                }
                _ if index > 0 => break,
                _ if self.sources.contains_key(&child[module.len()..]) => {
                    module = vec![segment.clone()]
                }
                _ => return None,
            }
        }
        Some(module)
    }
}
