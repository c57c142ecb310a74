//! Conditions on the states of objects.

use super::object::ObjectId;
use super::states::States;

/// A guard or a claim, with its negations pushed into the sets of states.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Condition {
    Is(ObjectId, States),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    /// Words that say nothing of objects. It may hold, and so may its negation.
    Open,
}

impl Condition {
    pub fn negated(&self) -> Self {
        let each = |parts: &[Self]| parts.iter().map(Self::negated).collect();
        match self {
            Self::Is(object, states) => Self::Is(*object, !*states),
            Self::All(parts) => Self::Any(each(parts)),
            Self::Any(parts) => Self::All(each(parts)),
            Self::Open => Self::Open,
        }
    }

    /// What the condition demands of some of the objects, if anything.
    pub fn about(&self, is_kept: &impl Fn(ObjectId) -> bool) -> Option<Self> {
        match self {
            Self::Is(object, _) => is_kept(*object).then(|| self.clone()),
            Self::All(parts) => {
                let parts: Vec<_> = parts.iter().filter_map(|it| it.about(is_kept)).collect();
                (!parts.is_empty()).then_some(Self::All(parts))
            }
            Self::Any(parts) => {
                let parts = parts.iter().map(|part| part.about(is_kept));
                parts.collect::<Option<_>>().map(Self::Any)
            }
            Self::Open => None,
        }
    }

    /// The states of one object in which the condition may hold.
    pub fn admitted(&self, object: ObjectId) -> States {
        let each =
            |parts: &[Self]| Vec::from_iter(parts.iter().map(|it| it.admitted(object))).into_iter();
        match self {
            Self::Is(own, states) if *own == object => *states,
            Self::All(parts) => each(parts).fold(!States::NONE, |all, it| all & it),
            Self::Any(parts) => each(parts).fold(States::NONE, |any, it| any | it),
            Self::Is(..) | Self::Open => !States::NONE,
        }
    }

    /// The objects that the condition names, perhaps repeatedly.
    pub fn objects(&self) -> Vec<ObjectId> {
        match self {
            Self::Is(object, _) => vec![*object],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::objects).collect(),
            Self::Open => Vec::new(),
        }
    }

    /// Narrows each object's possible states so that it surely holds, by the first alternative that
    /// fits. That is exact where each object has one state. On failure nothing has changed.
    pub fn assume(&self, possible: &mut [States]) -> bool {
        match self {
            Self::Is(object, states) => {
                let fits = !(possible[*object] & *states).is_empty();
                if fits {
                    possible[*object] = possible[*object] & *states;
                }
                fits
            }
            Self::All(parts) => {
                let objects = self.objects().into_iter();
                let saved: Vec<_> = objects.map(|it| (it, possible[it])).collect();
                let fits = parts.iter().all(|part| part.assume(possible));
                for (object, states) in saved.into_iter().filter(|_| !fits) {
                    possible[object] = states;
                }
                fits
            }
            Self::Any(parts) => parts.iter().any(|part| part.assume(possible)),
            Self::Open => true,
        }
    }
}
