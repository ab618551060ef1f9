//! Why the gate does not let a request out.

use restest_case::Place;
use restest_resources::Noun;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the plan leaves it alone")]
    NotAllowed,
    #[error("it could change a singleton, a whole collection or the whole API")]
    TooWide,
    #[error("it could change something that this run did not create")]
    NotMade,
    /// With what the field is about, if the run could make that.
    #[error("its {} could name something that this run did not create", .0.dotted())]
    Reference(Place, Option<Noun>),
    #[error("it could lock the run out, which memory.protectOwnIdentity forbids")]
    OwnIdentity,
    #[error("the API went away while this very request was open")]
    Suspect,
    #[error(transparent)]
    Wire(#[from] restest_wire::Unsendable),
}

impl Refusal {
    /// Whether `--disposable` would let it out.
    pub fn protects_data(&self) -> bool {
        matches!(self, Self::TooWide | Self::NotMade | Self::Reference(..))
    }
}
