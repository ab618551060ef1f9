//! A setting is declared once. Its field, its parsing, the printed file and the reference page all come from there.

use std::sync::LazyLock;

use heck::ToLowerCamelCase;
use indexmap::IndexMap;

use super::Settings;
use super::kind::Form;

pub(crate) struct Declaration {
    pub group: &'static str,
    pub field: &'static str,
    pub description: &'static str,
    pub form: Form,
    pub range: fn() -> Option<String>,
    pub marks: &'static [Mark],
    pub get: fn(&Settings) -> String,
    pub set: fn(&mut Settings, &str) -> Result<(), String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// A switch that lets replies change what is sent. It is worked out as false under a plan that uses no reply.
    ReplyDriven,
    /// An address that can hold a password, which reports must not show.
    MayHoldAPassword,
    /// It follows other settings until somebody names it, so the printed file has it as a comment.
    Follower,
}

impl Declaration {
    /// The key within its group, such as `maxConcurrency`.
    pub fn name(&self) -> String {
        self.field.to_lower_camel_case()
    }

    pub fn variable(&self) -> String {
        format!("RESTEST_{}_{}", self.group, self.field).to_ascii_uppercase()
    }

    pub fn is(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }
}

/// Every setting by its dotted key, in the order of declaration.
pub(crate) static DECLARATIONS: LazyLock<IndexMap<String, &'static Declaration>> = LazyLock::new(|| {
    let declarations = Settings::GROUPS.iter().copied().flatten();
    declarations.map(|declaration| (format!("{}.{}", declaration.group, declaration.name()), declaration)).collect()
});

pub(crate) fn is_a_group(name: &str) -> bool {
    DECLARATIONS.values().any(|declaration| declaration.group == name)
}

/// Declares a group. Each entry is a description, then `field: Type = default`, then `, in RANGE` and `, is Mark`
/// where they apply. The key is the field's name in camel case.
macro_rules! group {
    ($(#[doc = $about:literal])+ $group:ident: $name:ident {
        $($(#[doc = $description:literal])+
        $field:ident: $type:ty = $default:expr $(, in $range:expr)? $(, is $mark:ident)*;)+
    }) => {
        $(#[doc = $about])+
        #[derive(Clone, Debug, PartialEq)]
        pub struct $name {
            $($(#[doc = $description])+ pub $field: $type,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $name {
            pub(crate) const DECLARED: &[$crate::settings::declaration::Declaration] = {
                use $crate::settings::declaration::{Declaration, group};
                use $crate::settings::kind::{Kind, parse_within, range_text};
                &[$(Declaration {
                    group: stringify!($group),
                    field: stringify!($field),
                    description: concat!($($description),+).trim_ascii(),
                    form: <$type as Kind>::FORM,
                    range: || range_text::<$type>(&group!(@range $($range)?)),
                    marks: &[$($crate::settings::declaration::Mark::$mark),*],
                    get: |settings| settings.$group.$field.text(),
                    set: |settings, text| {
                        settings.$group.$field = parse_within::<$type>(text, group!(@range $($range)?))?;
                        Ok(())
                    },
                },)+]
            };
        }
    };
    (@range) => { .. };
    (@range $range:expr) => { $range };
}

pub(crate) use group;
