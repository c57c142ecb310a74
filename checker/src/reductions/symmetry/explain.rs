//! Says what is symmetric, or what stands in the way.

use hashbrown::HashMap;

use super::colours::ColourRefinement;
use super::describe::{Description, Draft, Numeric, Part, PartId};
use super::terms::{Atom, Head};
use crate::network::{Network, Storage};

/// How many parts of two processes are compared, to find where they differ.
const MAX_COMPARED: usize = 1 << 16;

/// The sets of two or more processes that are drawn alike, the largest first.
pub(super) fn twins(network: &Network) -> Vec<Vec<usize>> {
    let mut by_drawing: HashMap<_, Vec<_>> = HashMap::new();
    for (index, process) in network.processes.iter().enumerate() {
        let mut edges: Vec<_> = process
            .edges
            .iter()
            .map(|it| (it.source, it.target))
            .collect();
        edges.sort_unstable();
        let drawing = (process.locations.len(), edges);
        by_drawing.entry(drawing).or_default().push(index);
    }
    let mut twins: Vec<_> = by_drawing.into_values().filter(|it| it.len() > 1).collect();
    twins.sort_by_key(|twins| (std::cmp::Reverse(twins.len()), twins[0]));
    twins
}

/// The members of one family, by their seeds.
pub(super) fn family(network: &Network, description: &Description, seeds: &[Atom]) -> String {
    let processes = description.layout.processes();
    let name = |&seed: &Atom| match processes.contains(&seed) {
        true => network.processes[(seed - processes.start) as usize]
            .name
            .clone(),
        false => description.numerals[seed as usize].to_string(),
    };
    let list = match seeds {
        [a, b, _, _, .., z] => format!("{}, {}, ..., {}", name(a), name(b), name(z)),
        _ => seeds.iter().map(name).collect::<Vec<_>>().join(", "),
    };
    let holds_them = |&&cell: &&Atom| description.sorts[cell as usize].contains(&seeds[0]);
    match description.varying.iter().find(holds_them) {
        Some(&cell) => {
            let cell = &network.variables[cell as usize].name;
            format!("{} values of `{cell}` ({list})", seeds.len())
        }
        None => format!("{} processes ({list})", seeds.len()),
    }
}

/// Why no family was found, going by two processes that are drawn alike.
pub(super) fn obstacle(
    network: &Network,
    description: &Description,
    draft: &Draft,
    colours: &[u64],
) -> String {
    let twins = twins(network);
    let Some(&[a, b, ..]) = twins.first().map(Vec::as_slice) else {
        return "no two processes are alike".into();
    };
    let both = format!(
        "{} and {}",
        network.processes[a].name, network.processes[b].name
    );
    let atoms = [a, b].map(|process| description.layout.process(process as u32));
    let alike = |colours: &[u64]| colours[atoms[0] as usize] == colours[atoms[1] as usize];
    if alike(colours) {
        return format!("{both} are alike, but are not linked to the rest in the same way");
    }
    if let Some(how) = difference(network, draft, draft.processes[a], draft.processes[b]) {
        return format!("{both} differ in {how}");
    }
    let terms = &description.terms;
    let (mut painter, mut colours) = (
        ColourRefinement::new(terms, description.network),
        description.layout.colours(terms.atoms),
    );
    painter.refine(&mut colours);
    let orders = |&term: &u32| {
        terms.head(term) == Head::Order && atoms.iter().all(|it| terms.children(term).contains(it))
    };
    if alike(&colours) {
        format!("the query tells {both} apart")
    } else if painter.below.iter().any(orders) {
        format!("within one step, it matters which of {both} is evaluated first")
    } else {
        format!("{both} are treated differently by other processes, or use different declarations")
    }
}

/// The first difference between two parts that no renaming can undo.
fn difference(network: &Network, draft: &Draft, a: PartId, b: PartId) -> Option<String> {
    let mut waiting = vec![(a, b)];
    for _ in 0..MAX_COMPARED {
        let (a, b) = waiting.pop()?;
        match (draft.part(a), draft.part(b)) {
            _ if a == b => {}
            (Part::Node(a, left), Part::Node(b, right)) if a == b && left.len() == right.len() => {
                let children = |range| draft.children(range).iter().copied();
                waiting.extend(children(left).zip(children(right)).rev());
            }
            (Part::Node(Head::Process(_), _), _) => return Some("their priorities".into()),
            (&Part::Value(sort, a), &Part::Value(_, b)) => {
                if let Some(cause) = draft.numeric(sort).filter(|_| a != b) {
                    return Some(constant(network, draft, (sort, cause), a, b));
                }
            }
            (a, b) if std::mem::discriminant(a) == std::mem::discriminant(b) => {
                if matches!(a, Part::Node(..)) {
                    return Some("a location or an edge".into());
                }
            }
            _ => return Some("a location or an edge".into()),
        }
    }
    None
}

fn constant(
    network: &Network,
    draft: &Draft,
    (sort, cause): (u32, Numeric),
    a: i32,
    b: i32,
) -> String {
    let mut cells = (0..).zip(&network.variables);
    let cell = cells.find(|(cell, variable)| {
        variable.storage != Storage::Local && draft.root(*cell) == draft.root(sort)
    });
    let Some((_, variable)) = cell else {
        return format!("a constant ({a} and {b})");
    };
    let cause = match cause {
        Numeric::Ordered => "are compared by order",
        Numeric::Iterated => "are gone through in an order that matters",
        Numeric::Computed => "take part in arithmetic",
        Numeric::Timed => "bound or set a clock",
        Numeric::Measured => "are measured by the query",
        Numeric::Many => "are too many to name",
    };
    format!(
        "a constant ({a} and {b}), and the values of `{}` {cause}",
        variable.name
    )
}
