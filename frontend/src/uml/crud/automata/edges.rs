//! Writes the templates of a use case's threads.

use hashbrown::HashMap;
use tazo_checker::network::{LocationId, Urgency};

use super::liveness::Liveness;
use super::slice::Link;
use super::threads::{PORT_CAPACITY, Thread, ThreadStart, Threads};
use super::{Builder, EdgeMeaning, LENGTH_CLOCK};
use crate::ids::IdSet;
use crate::uml::crud::model::object::ObjectId;
use crate::uml::crud::model::use_case::{Place, PlaceId, ROOT, Role, ScopeId};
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
    Weighted,
    /// Once, and tokens leave the marked places before anything else happens.
    Eager(&'m IdSet<PlaceId>),
}

struct Writer<'w> {
    threads: &'w Threads<'w>,
    liveness: &'w Liveness,
    mode: Mode<'w>,
    /// The channel of the thread's eager steps, if there are any.
    eager_channel: Option<String>,
    /// For a scope that can end while it has other tokens, the channel that removes them.
    stops: &'w HashMap<ScopeId, String>,
    thread: &'w Thread,
    template: Template,
    meanings: Vec<EdgeMeaning>,
    /// The first location of each place.
    locations: HashMap<PlaceId, u32>,
}

/// The labels of an edge, in parts.
#[derive(Clone, Default)]
struct Labels {
    guard: Vec<String>,
    synchronisation: String,
    update: Vec<String>,
}

impl Threads<'_> {
    /// Adds a template and a process for each thread.
    pub fn write(&self, builder: &mut Builder, liveness: &Liveness, mode: Mode) {
        let mut stops = HashMap::new();
        for place in self.places().filter(|_| self.is_concurrent) {
            if self.slice.roles[place] == Role::Finish && !liveness.is_alone(place) {
                let scope = self.slice.use_case.places[place].scope;
                stops.entry(scope).or_insert_with(|| {
                    let stop = builder.names.fresh(&format!("stop_{}", self.list[0].name));
                    builder.declare(format_args!("broadcast chan {stop};"));
                    stop
                });
            }
        }
        let mut priorities = String::new();
        for thread in &self.list {
            let eager_channel = matches!(mode, Mode::Eager(_)).then(|| {
                let eager_channel = builder.names.fresh(&format!("eager_{}", thread.name));
                builder.declare(format_args!("broadcast chan {eager_channel};"));
                priorities.extend([" < ", &eager_channel]);
                eager_channel
            });
            if self.is_concurrent {
                let first =
                    u8::from(thread.start == ThreadStart::Start && mode.controls().is_none());
                builder.declare(format_args!("int[0, 2] {} = {first};", thread.tokens));
            }
            let mut writer = Writer {
                threads: self,
                liveness,
                mode,
                eager_channel,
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
            Self::Weighted | Self::Eager(_) => None,
        }
    }
}

impl Writer<'_> {
    fn write(&mut self) {
        let (threads, thread) = (self.threads, self.thread);
        self.template.name.clone_from(&thread.name);
        self.locate("Idle", Urgency::Normal);
        for &place in &thread.places {
            (self.locations).insert(place, self.template.locations.len() as u32);
            for name in &threads.locations[&place].names {
                self.locate(name, Urgency::Normal);
            }
        }
        let busy = 1..self.template.locations.len() as u32;
        self.start();
        thread.places.iter().for_each(|&place| self.leave(place));
        let around = threads.slice.use_case.around(thread.scope);
        for stop in around.filter_map(|scope| self.stops.get(&scope)) {
            for location in busy.clone().map(LocationId) {
                self.edge(location, IDLE, Labels::on(stop, '?'), EdgeMeaning::None);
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

    fn edge(
        &mut self,
        source: LocationId,
        target: LocationId,
        labels: Labels,
        meaning: EdgeMeaning,
    ) {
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
        match (self.thread.start, self.mode.controls()) {
            (ThreadStart::Start, None) => self.template.initial = LocationId(self.locations[&ROOT]),
            (ThreadStart::Start, Some(controls)) => {
                let mut labels = Labels::on(&controls.start, '?');
                (labels.update).extend(threads.is_concurrent.then(|| format!("{tokens}++")));
                let root = LocationId(self.locations[&ROOT]);
                self.edge(IDLE, root, labels, EdgeMeaning::None);
            }
            (ThreadStart::Branch(fork, link), _) => {
                let mut labels = self.eager_step();
                labels.guard.push(format!("{tokens} > 0"));
                self.follow(IDLE, fork, link, labels);
            }
            (ThreadStart::Join(join), _) if self.thread.first.is_some() => {
                let mut labels = self.leaving(join);
                labels.guard.push(threads.is_ready(join));
                (labels.update).extend(threads.counters(join).map(|it| format!("{it}--")));
                labels.update.push(format!("{tokens}++"));
                self.follow(IDLE, join, 0, labels);
            }
            (ThreadStart::Join(_), _) => {}
        }
    }

    fn leave(&mut self, place: PlaceId) {
        let (threads, slice) = (self.threads, self.threads.slice);
        let mut from = LocationId(self.locations[&place]);
        if let Role::Access(object, event) = slice.roles[place] {
            let [call, back] = &threads.instance(object).channels[&event];
            let (calling, done) = (LocationId(from.0 + 1), LocationId(from.0 + 2));
            self.edge(
                from,
                calling,
                Labels::on(call, '!'),
                EdgeMeaning::Call(place),
            );
            self.edge(calling, done, Labels::on(back, '?'), EdgeMeaning::None);
            from = done;
        }
        let mut labels = self.leaving(place);
        self.depart(&mut labels);
        match slice.roles[place] {
            Role::Pass | Role::Access(..) | Role::Join { .. } => {
                for link in 0..slice.links[place].len() {
                    self.follow(from, place, link, self.leaving(place));
                }
                return;
            }
            Role::Fork => {
                for link in slice.links[place].iter().filter(|it| threads.is_return(it)) {
                    labels.add(threads.counter(link), 1);
                }
                let is_branch =
                    |it: &&Thread| matches!(it.start, ThreadStart::Branch(at, _) if at == place);
                for branch in threads.list.iter().filter(is_branch) {
                    labels.add(&branch.tokens, 2);
                }
            }
            Role::Finish => {
                let finish = &slice.use_case.places[place];
                let stop = self.stops.get(&finish.scope);
                if let Some(stop) = stop.filter(|_| !self.liveness.is_alone(place)) {
                    let counters = threads.token_counters(finish.scope).into_iter();
                    labels = Labels::on(stop, '!');
                    labels.update.extend(counters.map(|it| format!("{it} = 0")));
                }
                if let Some(controls) = self.mode.controls() {
                    return self.finish(from, finish, labels, controls);
                }
            }
            Role::End => {
                if let Some(controls) = self.mode.controls() {
                    return self.finish(from, &slice.use_case.places[place], labels, controls);
                }
            }
        }
        self.edge(from, IDLE, labels, EdgeMeaning::None);
    }

    /// Leaves a final node or another end, by an edge for each case of what becomes of the navigation's labels.
    fn finish(&mut self, from: LocationId, place: &Place, labels: Labels, controls: &Controls) {
        let endings = place
            .endings
            .iter()
            .map(|it| (Some(&it.condition), &it.post));
        let plain = place.endings.is_empty().then_some((None, &place.post));
        for (condition, post) in endings.chain(plain) {
            let mut labels = labels.clone();
            (labels.guard).extend(condition.map(|it| self.threads.condition(it)));
            let set = post
                .iter()
                .map(|it| format!("{} = {}", controls.labels[it.label], it.held));
            labels.update.extend(set);
            self.edge(from, IDLE, labels, EdgeMeaning::None);
        }
    }

    /// The first labels of a step that nothing need wait for.
    fn eager_step(&self) -> Labels {
        (self.eager_channel.as_ref()).map_or_else(Labels::default, |eager_channel| {
            Labels::on(eager_channel, '!')
        })
    }

    /// The first labels of an edge out of a place.
    fn leaving(&self, place: PlaceId) -> Labels {
        match self.mode {
            Mode::Eager(places) if places[place] => self.eager_step(),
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

    fn follow(&mut self, from: LocationId, place: PlaceId, index: usize, mut labels: Labels) {
        let threads = self.threads;
        let link = &threads.slice.links[place][index];
        (labels.guard).extend(link.guard.iter().map(|guard| threads.condition(guard)));
        if matches!(self.mode, Mode::Weighted) && link.length > 0 {
            labels
                .guard
                .push(format!("{LENGTH_CLOCK} >= {}", link.length));
            labels.update.push(format!("{LENGTH_CLOCK} = 0"));
        }
        let meaning = EdgeMeaning::Link(place, index);
        if threads.is_join(link.target) {
            self.depart(&mut labels);
            labels.add(threads.counter(link), PORT_CAPACITY);
            return self.edge(from, IDLE, labels, meaning);
        }
        let target = LocationId(self.locations[&link.target]);
        let forgotten = self.forgotten(place, link);
        if forgotten.is_empty() {
            return self.edge(from, target, labels, meaning);
        }
        for object in forgotten {
            let first = threads.slice.use_case.objects[object].first;
            let instance = threads.instance(object);
            let first = &instance.template.constants[first];
            (labels.update).push(format!("{} = {first}", instance.variable));
        }
        let between = self.locate("", Urgency::Committed);
        self.edge(from, between, labels, meaning);
        let forget = Labels::on(&threads.forget, '!');
        self.edge(between, target, forget, EdgeMeaning::None);
    }

    /// The objects that were of use before a link, and are of none after it.
    fn forgotten(&self, place: PlaceId, link: &Link) -> Vec<ObjectId> {
        let (slice, liveness) = (self.threads.slice, self.liveness);
        let ends = matches!(slice.roles[link.target], Role::Finish | Role::End);
        if ends || slice.tracked.len() < 2 || !liveness.is_alone(link.target) {
            return Vec::new();
        }
        let has_joined = matches!(slice.use_case.places[place].role, Role::Join { .. });
        let dies = |&object: &ObjectId| {
            (has_joined || liveness.is_live(place, object))
                && !liveness.is_live(link.target, object)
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
