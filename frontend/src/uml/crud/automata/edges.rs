//! Writes the templates of a use case's threads.

use hashbrown::HashMap;
use tazo_checker::network::{LocationId, Urgency};

use super::liveness::Liveness;
use super::slice::Link;
use super::threads::{CROWD, Head, Thread, Threads};
use super::{Builder, Meaning, PACE};
use crate::uml::crud::use_case::{ObjectId, ROOT, Role, ScopeId, SpotId};
use crate::uml::generated::document::{Edge, Location, Template};

const IDLE: LocationId = LocationId(0);

/// How the navigation model runs a use case.
pub(crate) struct Controls<'c> {
    /// The channel that starts it.
    pub start: String,
    /// The channel on which it says that it has ended, if it has one thread.
    pub end: String,
    /// The variable of each label.
    pub labels: &'c [String],
}

/// When a use case runs, and when its tokens move.
#[derive(Clone, Copy)]
pub(crate) enum Mode<'m> {
    /// Whenever the navigation model starts it.
    Navigated(&'m Controls<'m>),
    /// Once, and each link takes as long as it is.
    Paced,
    /// Once, and tokens leave the marked spots before anything else happens.
    Eager(&'m [bool]),
}

struct Writer<'w> {
    threads: &'w Threads<'w>,
    liveness: &'w Liveness,
    mode: Mode<'w>,
    /// The channel of the thread's eager steps, if there are any.
    hurry: Option<String>,
    /// For a scope that can end while it has other tokens, the channel that removes them.
    stops: &'w HashMap<ScopeId, String>,
    thread: &'w Thread,
    template: Template,
    meanings: Vec<Meaning>,
    /// The first location of each spot.
    locations: HashMap<SpotId, u32>,
}

/// The labels of an edge, in parts.
#[derive(Default)]
struct Labels {
    guard: Vec<String>,
    synchronisation: String,
    update: Vec<String>,
}

impl Threads<'_> {
    /// Adds a template and a process for each thread.
    pub fn write(&self, builder: &mut Builder, liveness: &Liveness, mode: Mode) {
        let mut stops = HashMap::new();
        for spot in self.spots().filter(|_| self.is_concurrent) {
            if self.slice.roles[spot] == Role::Finish && !liveness.is_alone(spot) {
                let scope = self.slice.use_case.spots[spot].scope;
                stops.entry(scope).or_insert_with(|| {
                    let stop = builder.names.fresh(&format!("stop_{}", self.list[0].name));
                    builder.declare(format_args!("broadcast chan {stop};"));
                    stop
                });
            }
        }
        let mut priorities = String::new();
        for thread in &self.list {
            let hurry = matches!(mode, Mode::Eager(_)).then(|| {
                let hurry = builder.names.fresh(&format!("hurry_{}", thread.name));
                builder.declare(format_args!("broadcast chan {hurry};"));
                priorities.extend([" < ", &hurry]);
                hurry
            });
            if self.is_concurrent {
                let first = u8::from(thread.head == Head::Start && mode.controls().is_none());
                builder.declare(format_args!("int[0, 2] {} = {first};", thread.tokens));
            }
            let mut writer = Writer {
                threads: self,
                liveness,
                mode,
                hurry,
                stops: &stops,
                thread,
                template: Template::default(),
                meanings: Vec::new(),
                locations: HashMap::new(),
            };
            writer.write();
            (builder.processes).push((thread.name.clone(), writer.meanings));
            builder.document.templates.push(writer.template);
        }
        if !priorities.is_empty() {
            builder.declare(format_args!("chan priority default{priorities};"));
        }
    }
}

impl<'m> Mode<'m> {
    fn controls(self) -> Option<&'m Controls<'m>> {
        match self {
            Self::Navigated(controls) => Some(controls),
            Self::Paced | Self::Eager(_) => None,
        }
    }
}

impl Writer<'_> {
    fn write(&mut self) {
        let (threads, thread) = (self.threads, self.thread);
        self.template.name.clone_from(&thread.name);
        self.locate("Idle", Urgency::Normal);
        for &spot in &thread.spots {
            (self.locations).insert(spot, self.template.locations.len() as u32);
            for name in &threads.locations[&spot].names {
                self.locate(name, Urgency::Normal);
            }
        }
        let busy = 1..self.template.locations.len() as u32;
        self.start();
        thread.spots.iter().for_each(|&spot| self.leave(spot));
        let around = threads.slice.use_case.around(thread.scope);
        for stop in around.filter_map(|scope| self.stops.get(&scope)) {
            for location in busy.clone().map(LocationId) {
                self.edge(location, IDLE, Labels::on(stop, '?'), Meaning::None);
            }
        }
    }

    fn locate(&mut self, name: &str, urgency: Urgency) -> LocationId {
        self.template.locations.push(Location {
            name: name.to_owned(),
            urgency,
            ..Location::default()
        });
        LocationId(self.template.locations.len() as u32 - 1)
    }

    fn edge(&mut self, source: LocationId, target: LocationId, labels: Labels, meaning: Meaning) {
        self.meanings.push(meaning);
        self.template.edges.push(Edge {
            source,
            target,
            guard: labels.guard.join(" &&\n"),
            synchronisation: labels.synchronisation,
            update: labels.update.join(",\n"),
            ..Edge::default()
        });
    }

    fn start(&mut self) {
        let (threads, tokens) = (self.threads, &self.thread.tokens);
        match (self.thread.head, self.mode.controls()) {
            (Head::Start, None) => self.template.initial = LocationId(self.locations[&ROOT]),
            (Head::Start, Some(controls)) => {
                let mut labels = Labels::on(&controls.start, '?');
                (labels.update).extend(threads.is_concurrent.then(|| format!("{tokens}++")));
                let root = LocationId(self.locations[&ROOT]);
                self.edge(IDLE, root, labels, Meaning::None);
            }
            (Head::Branch(fork, link), _) => {
                let mut labels = self.hurried();
                labels.guard.push(format!("{tokens} > 0"));
                self.follow(IDLE, fork, link, labels);
            }
            (Head::Join(join), _) if self.thread.first.is_some() => {
                let mut labels = self.leaving(join);
                labels.guard.push(threads.is_ready(join));
                (labels.update).extend(threads.counters(join).map(|it| format!("{it}--")));
                labels.update.push(format!("{tokens}++"));
                self.follow(IDLE, join, 0, labels);
            }
            (Head::Join(_), _) => {}
        }
    }

    fn leave(&mut self, spot: SpotId) {
        let (threads, slice) = (self.threads, self.threads.slice);
        let mut from = LocationId(self.locations[&spot]);
        if let Role::Access(object, event) = slice.roles[spot] {
            let [call, back] = &threads.instance(object).channels[event as usize];
            let (calling, done) = (LocationId(from.0 + 1), LocationId(from.0 + 2));
            self.edge(from, calling, Labels::on(call, '!'), Meaning::Call(spot));
            self.edge(calling, done, Labels::on(back, '?'), Meaning::None);
            from = done;
        }
        let mut labels = self.leaving(spot);
        self.depart(&mut labels);
        match slice.roles[spot] {
            Role::Pass | Role::Access(..) | Role::Join { .. } => {
                for link in 0..slice.links[spot].len() {
                    self.follow(from, spot, link, self.leaving(spot));
                }
                return;
            }
            Role::Fork => {
                for link in slice.links[spot].iter().filter(|it| threads.is_return(it)) {
                    labels.add(threads.counter(link), 1);
                }
                let is_branch = |it: &&Thread| matches!(it.head, Head::Branch(at, _) if at == spot);
                for branch in threads.list.iter().filter(is_branch) {
                    labels.add(&branch.tokens, 2);
                }
            }
            Role::Finish => {
                let finish = &slice.use_case.spots[spot];
                let stop = self.stops.get(&finish.scope);
                if let Some(stop) = stop.filter(|_| !self.liveness.is_alone(spot)) {
                    let counters = threads.population(finish.scope).into_iter();
                    labels = Labels::on(stop, '!');
                    labels.update.extend(counters.map(|it| format!("{it} = 0")));
                }
                for (controls, post) in self.mode.controls().iter().zip([&finish.post]) {
                    let names = controls.labels;
                    let set = post.iter().map(|it| (&names[it.label], it.held));
                    (labels.update).extend(set.map(|(name, held)| format!("{name} = {held}")));
                }
            }
            Role::End => {}
        }
        self.edge(from, IDLE, labels, Meaning::None);
    }

    /// The first labels of a step that nothing need wait for.
    fn hurried(&self) -> Labels {
        (self.hurry.as_ref()).map_or_else(Labels::default, |hurry| Labels::on(hurry, '!'))
    }

    /// The first labels of an edge out of a spot.
    fn leaving(&self, spot: SpotId) -> Labels {
        match self.mode {
            Mode::Eager(spots) if spots[spot] => self.hurried(),
            _ => Labels::default(),
        }
    }

    /// Makes the thread give up its token.
    fn depart(&self, labels: &mut Labels) {
        if self.threads.is_concurrent {
            labels.update.push(format!("{}--", self.thread.tokens));
        } else if let Some(controls) = self.mode.controls() {
            labels.synchronisation = format!("{}!", controls.end);
        }
    }

    fn follow(&mut self, from: LocationId, spot: SpotId, index: usize, mut labels: Labels) {
        let threads = self.threads;
        let link = &threads.slice.links[spot][index];
        (labels.guard).extend(link.guard.iter().map(|guard| threads.condition(guard)));
        if matches!(self.mode, Mode::Paced) && link.length > 0 {
            labels.guard.push(format!("{PACE} >= {}", link.length));
            labels.update.push(format!("{PACE} = 0"));
        }
        let meaning = Meaning::Link(spot, index);
        if threads.is_join(link.target) {
            self.depart(&mut labels);
            labels.add(threads.counter(link), CROWD);
            return self.edge(from, IDLE, labels, meaning);
        }
        let target = LocationId(self.locations[&link.target]);
        let forgotten = self.forgotten(spot, link);
        if forgotten.is_empty() {
            return self.edge(from, target, labels, meaning);
        }
        for object in forgotten {
            let first = threads.slice.use_case.objects[object].first;
            let instance = threads.instance(object);
            let first = &instance.mould.constants[first];
            (labels.update).push(format!("{} = {first}", instance.variable));
        }
        let between = self.locate("", Urgency::Committed);
        self.edge(from, between, labels, meaning);
        let forget = Labels::on(&threads.forget, '!');
        self.edge(between, target, forget, Meaning::None);
    }

    /// The objects that were of use before a link, and are of none after it.
    fn forgotten(&self, spot: SpotId, link: &Link) -> Vec<ObjectId> {
        let (slice, liveness) = (self.threads.slice, self.liveness);
        let ends = matches!(slice.roles[link.target], Role::Finish | Role::End);
        if ends || slice.tracked.len() < 2 || !liveness.is_alone(link.target) {
            return Vec::new();
        }
        let has_joined = matches!(slice.use_case.spots[spot].role, Role::Join { .. });
        let dies = |&object: &ObjectId| {
            (has_joined || liveness.is_live(spot, object)) && !liveness.is_live(link.target, object)
        };
        slice.tracked.iter().copied().filter(dies).collect()
    }
}

impl Labels {
    fn on(channel: &str, direction: char) -> Self {
        Self {
            synchronisation: format!("{channel}{direction}"),
            ..Self::default()
        }
    }

    /// Counts a token, if there is room for it.
    fn add(&mut self, counter: &str, most: usize) {
        self.guard.push(format!("{counter} < {most}"));
        self.update.push(format!("{counter}++"));
    }
}
