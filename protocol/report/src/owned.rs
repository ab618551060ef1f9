//! Records that outlive the exchange that they borrowed from.

use std::borrow::Cow;

use crate::{
    BodyRecord, BodyValueRecord, CaseRecord, DerivationRecord, HeaderRecord, InteractionRecord, MutationRecord,
    OriginRecord, OutcomeRecord, ParameterRecord, RequestRecord,
};

pub trait IntoOwned {
    type Owned: 'static;

    fn owned(self) -> Self::Owned;
}

impl<T: ToOwned + ?Sized + 'static> IntoOwned for Cow<'_, T> {
    type Owned = Cow<'static, T>;

    fn owned(self) -> Cow<'static, T> {
        Cow::Owned(self.into_owned())
    }
}

impl<T: IntoOwned> IntoOwned for Option<T> {
    type Owned = Option<T::Owned>;

    fn owned(self) -> Self::Owned {
        self.map(T::owned)
    }
}

impl<T: IntoOwned> IntoOwned for Vec<T> {
    type Owned = Vec<T::Owned>;

    fn owned(self) -> Self::Owned {
        self.into_iter().map(T::owned).collect()
    }
}

impl IntoOwned for OriginRecord<'_> {
    type Owned = OriginRecord<'static>;

    fn owned(self) -> Self::Owned {
        match self {
            Self::Declared { stated } => OriginRecord::Declared { stated },
            Self::Generated { source } => OriginRecord::Generated { source: source.owned() },
            Self::Derived { from, description } => OriginRecord::Derived { from, description },
        }
    }
}

/// Names the fields that borrow and then, after `;`, the others.
macro_rules! into_owned {
    ($($record:ident: $($borrowing:ident),*; $($plain:ident),*;)*) => {$(
        impl IntoOwned for $record<'_> {
            type Owned = $record<'static>;

            fn owned(self) -> Self::Owned {
                $record { $($borrowing: self.$borrowing.owned(),)* $($plain: self.$plain,)* }
            }
        }
    )*};
}

into_owned! {
    InteractionRecord: test_case, request, outcome; id, sent_at, elapsed;
    CaseRecord: operation, parameters, body, mutation, derivations, fresh; id, intent, sequence, purpose, identity;
    ParameterRecord: name, value, origin; location;
    BodyValueRecord: media_type, value, origin, sent_as; sent_as_bytes;
    MutationRecord: operator, description, place; of, location, path, coercible;
    DerivationRecord: place, spot; from;
    RequestRecord: method, url, headers, body; ;
    HeaderRecord: name, value; ;
    BodyRecord: media_type, text; base64, wire_length;
    OutcomeRecord: status_text, protocol, headers, body, reason;
        kind, status, timed_out_waiting_for, failure, read_in_part, key_hidden;
}
