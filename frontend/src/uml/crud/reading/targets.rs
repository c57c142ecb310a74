//! What a clause acts on: the rules that lead from a verb's direct object to an object.

use super::objects::{Objects, Thing};
use super::phrase::{Joint, Word, spelling, spelling_in_singular};
use super::sentence::{direct_object, is_conjunction};
use super::settings::{List, Meaning};

/// What a clause acts on, and how.
#[derive(Clone, Debug)]
pub(super) struct Target {
    /// `None` for what the steps before have acted on.
    pub thing: Option<Thing>,
    /// The name of the object if no step before has one either.
    pub last_resort: Option<String>,
    /// The verb's meaning, or an update where the verb acts on a part.
    pub meaning: Meaning,
    pub rule: String,
    /// Whether the direct object is just the object's name.
    pub is_plain: bool,
    pub is_guess: bool,
}

/// A target, or why there is none.
pub(super) type Found = Result<Target, String>;

impl Target {
    pub fn new(thing: Thing, meaning: Meaning, rule: impl Into<String>) -> Self {
        Self {
            thing: Some(thing),
            last_resort: None,
            meaning,
            rule: rule.into(),
            is_plain: false,
            is_guess: false,
        }
    }

    fn direct(thing: Thing, meaning: Meaning) -> Self {
        Self {
            is_plain: true,
            ..Self::new(thing, meaning, "its direct object")
        }
    }

    fn from_context(meaning: Meaning, last_resort: &[Word]) -> Self {
        Self {
            thing: None,
            last_resort: (!last_resort.is_empty()).then(|| spelling_in_singular(last_resort)),
            meaning,
            rule: "it names no object, so the one at hand".to_owned(),
            is_plain: false,
            is_guess: true,
        }
    }

    fn guessed(self) -> Self {
        Self {
            is_guess: true,
            is_plain: false,
            ..self
        }
    }
}

impl Objects<'_> {
    /// What a verb does to what, given the words after it.
    pub fn target(&self, meaning: Meaning, rest: &[Word]) -> Found {
        let (phrase, tail) = direct_object(self.settings, rest);
        if let Some(found) = self.container(meaning, phrase, tail) {
            return Ok(found);
        }
        if let Some(place) = self.on_screen(tail).filter(|_| meaning >= Meaning::Add) {
            return Err(format!("`{}` is part of the interface", spelling(place)));
        }
        if let Some(members) = self.table(phrase, tail) {
            let target = self.target(meaning, members)?;
            let rule = "what the table holds".to_owned();
            return Ok(Target {
                rule,
                is_plain: false,
                ..target
            });
        }
        let is_bare = phrase.is_empty() || self.settings.lists(List::Stores, phrase);
        if is_bare && self.find(phrase).is_none() {
            return self.without_object(meaning, tail);
        }
        if self.settings.lists(List::Pronouns, phrase) {
            return Ok(Target::from_context(meaning, &[]));
        }
        let phrase = self.with_owner(phrase, tail);
        let core = self.without_trailing_modifiers(&phrase);
        let assigns = tail.first().is_some_and(|it| it.key == "=");
        let short = self.ending_in(self.without_leading_modifiers(core));
        match self.find(&phrase) {
            Some((span, thing)) => {
                let part = core.get(span.end..).unwrap_or_default();
                self.with_known(meaning, thing, &phrase[..span.end + part.len()], part)
            }
            None if let Some(object) = short.filter(|_| meaning != Meaning::Create) => {
                Ok(Target::direct(Thing::Object(object), meaning))
            }
            None if assigns => Err("it assigns a variable".to_owned()),
            None if core.is_empty() => Err("it has no object".to_owned()),
            None => self.with_unknown(meaning, core),
        }
    }

    /// The things that `and` joins to a target, given the words after the verb.
    pub fn joined(&self, target: &Target, rest: &[Word]) -> Vec<Thing> {
        let (mut things, mut tail) = (Vec::new(), direct_object(self.settings, rest).1);
        while let Some((_, after)) = tail.split_first().filter(|it| is_conjunction(it.0)) {
            let phrase;
            (phrase, tail) = direct_object(self.settings, after);
            let name = self.without_leading_modifiers(phrase);
            match self.find(name).filter(|(span, _)| span.len() == name.len()) {
                Some((_, thing)) => things.push(thing),
                // What is made or found becomes known here.
                None if target.is_plain && target.meaning <= Meaning::Read && name.len() == 1 => {
                    let new = self.target(target.meaning, name);
                    things.extend(new.ok().and_then(|it| it.thing));
                }
                None => {}
            }
        }
        things
    }

    /// The known thing after the first of some prepositions, with the words that follow its name.
    fn after(&self, prepositions: &[&str], tail: &[Word]) -> Option<(Thing, Vec<Word>)> {
        let at = tail.iter().position(|it| it.is_any(prepositions))?;
        let (phrase, _) = direct_object(self.settings, &tail[at + 1..]);
        match self.find(phrase) {
            Some((span, thing)) => Some((thing, phrase[span.end..].to_vec())),
            None => Some((Thing::Object(self.ending_in(phrase)?), Vec::new())),
        }
    }

    /// `add X to Y` changes Y, and so do `remove X from Y` and `assign X to Y` where only Y is
    /// known.
    fn container(&self, meaning: Meaning, phrase: &[Word], tail: &[Word]) -> Option<Target> {
        let known = self.find(phrase).map(|(_, thing)| thing);
        let (prepositions, rule): (&[&str], _) = match meaning {
            Meaning::Add => (&["to", "into", "onto"], "what something is added to"),
            _ if matches!(known, Some(Thing::Object(_))) || self.ending_in(phrase).is_some() => {
                return None;
            }
            Meaning::Delete => (&["from"], "what something is taken from"),
            Meaning::Update
                if known.is_none() && tail.first()?.is_any(&["from", "to", "in", "on"]) =>
            {
                (&["from", "to", "in", "on"], "what something is changed in")
            }
            _ => return None,
        };
        let (thing, part) = self.after(prepositions, tail)?;
        if meaning == Meaning::Delete && known.is_some() && !matches!(thing, Thing::Object(_)) {
            return None;
        }
        // A `room list` is no room, but an `order total` is a part of the order.
        let is_part = part.is_empty() || self.is_attribute(&part);
        let target = is_part.then(|| Target::new(thing, Meaning::Update, rule))?;
        Some(if meaning == Meaning::Add {
            target
        } else {
            target.guessed()
        })
    }

    /// The part of the interface in which a clause acts, as in `remove the card from the screen`.
    fn on_screen<'w>(&self, tail: &'w [Word]) -> Option<&'w [Word]> {
        let (_, after) = tail
            .split_first()
            .filter(|it| it.0.is_any(&["from", "in", "on", "to"]))?;
        let place = direct_object(self.settings, after).0;
        (self.ends_in(List::Interface, place) && self.find(place).is_none()).then_some(place)
    }

    /// What a table holds, where the direct object does not say: `orders` in `insert a row into the
    /// orders table`.
    fn table<'w>(&self, phrase: &[Word], tail: &'w [Word]) -> Option<&'w [Word]> {
        let name = self.without_leading_modifiers(phrase);
        let is_vague = name.is_empty()
            || self.settings.lists(List::Records, name) && self.find(name).is_none();
        let (preposition, after) = tail.split_first().filter(|_| is_vague)?;
        let place = direct_object(self.settings, after).0;
        let (last, members) = place.split_last()?;
        match () {
            _ if last.key == "table" && !members.is_empty() => Some(members),
            _ => (preposition.key == "into" && last.has_s()).then_some(place),
        }
    }

    /// `Save`, `Search the database for the order`, `Add to cart`.
    fn without_object(&self, meaning: Meaning, tail: &[Word]) -> Found {
        let Some((first, after)) = tail.split_first() else {
            return Ok(Target::from_context(meaning, &[]));
        };
        let (next, _) = direct_object(self.settings, after);
        let is_store = |list| self.settings.ending(list, next).is_some();
        match meaning {
            // A name may start with a sign, as `$cart` and `#ticket` do.
            _ if first.is_any(&["$", "#", "@", "=", "*", "%"]) && !next.is_empty() => {
                self.target(meaning, after)
            }
            _ if next.is_empty() || !self.settings.is(List::Prepositions, first) => {
                Err("it has no object".to_owned())
            }
            Meaning::Read if first.key == "for" => self.target(meaning, after),
            Meaning::Update if first.key == "with" => {
                self.target(Meaning::Save, after).map(Target::guessed)
            }
            _ if [List::Stores, List::Records, List::Collections]
                .into_iter()
                .any(is_store) =>
            {
                Ok(Target::from_context(meaning, &[]))
            }
            Meaning::Add => self.target(Meaning::Update, next).map(Target::guessed),
            Meaning::Read if first.key == "by" => Ok(Target::from_context(meaning, &[])),
            Meaning::Update if first.key == "as" => Ok(Target::from_context(meaning, &[])),
            _ => Err("it has no object".to_owned()),
        }
    }

    /// Puts an owner that follows a preposition before its part: `status of order` becomes
    /// `order status`.
    fn with_owner(&self, phrase: &[Word], tail: &[Word]) -> Vec<Word> {
        let Some((preposition, after)) = tail.split_first() else {
            return phrase.to_vec();
        };
        let owner = direct_object(self.settings, after).0;
        let is_named = self
            .find(phrase)
            .is_some_and(|(span, _)| span.end == phrase.len());
        let is_part = self.is_attribute(phrase) || self.ends_in(List::Values, phrase);
        let is_known = self.find(owner).is_some() || self.ending_in(owner).is_some();
        let is_free = self.find(phrase).is_none();
        let others = [
            List::Stores,
            List::Records,
            List::Collections,
            List::Interface,
            List::Roles,
            List::Systems,
            List::Values,
        ];
        let is_holder = is_known || !others.iter().any(|&list| self.ends_in(list, owner));
        let mut words = owner.to_vec();
        match preposition.key.as_str() {
            _ if is_named || owner.is_empty() => return phrase.to_vec(),
            "of" if is_part
                || self.ends_in(List::Records, phrase)
                || self.ends_in(List::Collections, phrase)
                || is_known && is_free =>
            {
                words.extend(phrase.last().cloned());
            }
            // What is fetched from an object is read there, whatever it is.
            "from" if is_part && is_known => {}
            "in" | "on" | "for" if is_part && is_known && is_free => {
                words.extend(phrase.last().cloned());
            }
            "in" | "from" if self.is_attribute(phrase) && is_holder && is_free => {
                words.extend(phrase.last().cloned());
            }
            _ => return phrase.to_vec(),
        }
        words
    }

    fn ends_in(&self, list: List, words: &[Word]) -> bool {
        self.settings.ending(list, words).is_some()
    }

    fn is_attribute(&self, words: &[Word]) -> bool {
        self.ends_in(List::Attributes, words) || self.declared_attribute(words).is_some()
    }

    /// The classes that declare an attribute that the words end in.
    fn declared_attribute(&self, words: &[Word]) -> Option<&[String]> {
        let endings = (0..words.len()).map(|start| self.domain.owners(&words[start..]));
        endings.into_iter().find(|owners| !owners.is_empty())
    }

    fn is_modifier(&self, word: &Word) -> bool {
        word.has_ed() || self.settings.is(List::Modifiers, word)
    }

    fn without_trailing_modifiers<'w>(&self, words: &'w [Word]) -> &'w [Word] {
        let count = words.iter().rev().take_while(|it| self.is_modifier(it));
        &words[..words.len() - count.count()]
    }

    /// A phrase without what stands before its name: `order` in `user's two open orders`.
    pub fn without_leading_modifiers<'w>(&self, words: &'w [Word]) -> &'w [Word] {
        let possessed = words.iter().rposition(|it| it.joint == Joint::Possessive);
        let words = &words[possessed.unwrap_or(0)..];
        let leads = |it: &&Word| self.is_modifier(it) || it.key.parse::<u32>().is_ok();
        let count = words.iter().take_while(leads).count();
        &words[count.min(words.len().saturating_sub(1))..]
    }

    /// The object of a phrase in which no name is known. It may be the short name of one.
    fn thing(&self, meaning: Meaning, phrase: &[Word]) -> Thing {
        let name = self.without_leading_modifiers(phrase);
        let known = (self.called(name))
            .or_else(|| self.ending_in(name).filter(|_| meaning != Meaning::Create));
        known.map_or_else(|| Thing::called(&spelling_in_singular(name)), Thing::Object)
    }

    /// The phrase names a known thing, and `part` follows that name.
    fn with_known(&self, meaning: Meaning, thing: Thing, phrase: &[Word], part: &[Word]) -> Found {
        let Some(head) = part.last() else {
            return Ok(Target::direct(thing, meaning));
        };
        let stands_for = format!("`{}` stands for its owner", spelling(part));
        let is_declared = self.declared_attribute(part).is_some();
        let is_value = self.ends_in(List::Values, part);
        if self.ends_in(List::Interface, phrase) && !is_declared {
            return Err(format!("`{}` is part of the interface", spelling(phrase)));
        }
        if self.ends_in(List::Collections, part) && !is_declared {
            match meaning {
                Meaning::Read => return Ok(Target::new(thing, meaning, stands_for)),
                Meaning::Update => {
                    return Err(format!(
                        "to change the `{}` changes none of its members",
                        spelling(phrase)
                    ));
                }
                _ => {}
            }
        }
        if self.ends_in(List::Records, part) {
            return match part.len() > 1 && !matches!(meaning, Meaning::Read | Meaning::Save) {
                true => Ok(Target::new(thing, Meaning::Update, stands_for)),
                false => Ok(Target::new(thing, meaning, stands_for)),
            };
        }
        if is_value || self.is_attribute(part) {
            return match meaning {
                Meaning::Create => Err(format!("`{}` is only a value", spelling(phrase))),
                Meaning::Read if is_value && !is_declared => {
                    Err(format!("`{}` is only a value", spelling(phrase)))
                }
                Meaning::Read => Ok(Target::new(thing, meaning, stands_for)),
                _ => Ok(Target::new(thing, Meaning::Update, stands_for)),
            };
        }
        let is_owned = part[0].joint == Joint::Possessive;
        Ok(match meaning {
            Meaning::Read if head.has_s() || is_owned => {
                Target::direct(self.thing(meaning, part), meaning)
            }
            Meaning::Read | Meaning::Update => Target::new(thing, meaning, stands_for).guessed(),
            _ => Target::new(self.thing(meaning, phrase), meaning, "its direct object"),
        })
    }

    /// The phrase names nothing that is known.
    fn with_unknown(&self, meaning: Meaning, phrase: &[Word]) -> Found {
        let text = spelling(phrase);
        if let Some(owners) = self.declared_attribute(phrase) {
            return self.attribute_alone(meaning, phrase, owners);
        }
        if self.ends_in(List::Interface, phrase)
            || self.ends_in(List::Results, phrase) && meaning == Meaning::Read
        {
            return Err(format!("`{text}` is part of the interface"));
        }
        let mut owner = phrase;
        let mut strip = |list| {
            let length = self.settings.ending(list, owner);
            owner = &owner[..owner.len() - length.unwrap_or(0)];
            length.is_some()
        };
        let is_record =
            strip(List::Records) || meaning == Meaning::Read && strip(List::Collections);
        let (is_value, is_attribute) = (strip(List::Values), strip(List::Attributes));
        while is_attribute && strip(List::Attributes) {}
        let owner = self.without_trailing_modifiers(owner);
        let stands_for = format!(
            "`{}` stands for its owner",
            spelling(&phrase[owner.len()..])
        );
        if self.ends_in(List::Interface, owner) {
            return Err(format!("`{text}` is part of the interface"));
        }
        let is_role = self.ends_in(List::Roles, owner);
        let is_short_name = self
            .ending_in(self.without_leading_modifiers(owner))
            .is_some();
        let changes = !matches!(meaning, Meaning::Create | Meaning::Read);
        if is_value && !(changes && (is_role || is_short_name))
            || is_attribute && meaning == Meaning::Create
        {
            return Err(format!("`{text}` is only a value"));
        }
        if owner.is_empty() {
            return match is_attribute {
                true => self.attribute_alone(meaning, phrase, &[]),
                false => Ok(self.at_hand(meaning, phrase)),
            };
        }
        Ok(match owner.split_last() {
            _ if is_value || is_attribute => {
                let meaning = if changes { Meaning::Update } else { meaning };
                Target::new(self.thing(meaning, owner), meaning, stands_for)
            }
            _ if is_record => Target::new(self.thing(meaning, owner), meaning, stands_for),
            // `customer orders` are the customer's orders.
            Some((head, before))
                if meaning == Meaning::Read
                    && head.has_s()
                    && self.ends_in(List::Roles, before) =>
            {
                Target::direct(self.thing(meaning, std::slice::from_ref(head)), meaning)
            }
            _ => Target {
                is_plain: !self.ends_in(List::Collections, owner),
                ..Target::direct(self.thing(meaning, owner), meaning)
            },
        })
    }

    /// The object at hand, or failing that, one that is called by the phrase.
    fn at_hand(&self, meaning: Meaning, phrase: &[Word]) -> Target {
        match self.ends_in(List::Masses, phrase) {
            true => Target::from_context(meaning, &[]),
            false => Target::from_context(meaning, self.without_leading_modifiers(phrase)),
        }
    }

    /// The phrase is an attribute of one of some classes, or of an unknown one.
    fn attribute_alone(&self, meaning: Meaning, phrase: &[Word], owners: &[String]) -> Found {
        let text = spelling(phrase);
        let mut things = Vec::from_iter(owners.iter().filter_map(|it| self.of_class(it)));
        if things.iter().any(|it| matches!(it, Thing::Object(_))) {
            things.retain(|it| matches!(it, Thing::Object(_)));
        }
        let rule = format!("`{text}` is an attribute of it");
        match (meaning, &things[..]) {
            (Meaning::Read, [thing @ Thing::Object(_)]) => {
                Ok(Target::new(thing.clone(), meaning, rule).guessed())
            }
            (Meaning::Create | Meaning::Read, _) => Err(format!("`{text}` is only a value")),
            (_, [thing @ Thing::Object(_)]) => {
                Ok(Target::new(thing.clone(), Meaning::Update, rule))
            }
            (_, [thing]) => Ok(Target::new(thing.clone(), Meaning::Update, rule).guessed()),
            _ => Ok(self.at_hand(Meaning::Update, phrase)),
        }
    }
}
