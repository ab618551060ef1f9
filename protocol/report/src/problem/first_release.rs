//! The evidence of a problem from a report of release 0.1.0, which had only sentences.

use restest_messages::{Assertion, Evidence, Harm};

use super::Problem;

pub(crate) fn evidence_of(problem: &Problem) -> Evidence {
    let detail = problem.details.first();
    let headline = match problem.kind.code {
        100 | 121 => detail.map(|it| {
            format!(
                "{}: {}",
                &problem.signature[..problem.signature.floor_char_boundary(3)],
                it.trim_start_matches("It said: ")
            )
        }),
        206 => detail.map(|detail| format!("Accepted: {detail}")),
        200 => detail.map(|detail| format!("Off its schema: {detail}")),
        _ => None,
    };
    let cause = (problem.kind.code == 920).then(|| format!("The status {} is not declared", problem.signature));
    Evidence { headline, cause, fixed_when: assertions_of(problem).unwrap_or_default() }
}

pub(crate) fn harm_of(problem: &Problem) -> Harm {
    match problem.kind.code {
        306 | 308 | 311 => Harm::OtherUsersData,
        113 | 114 | 118..=120 | 122 | 924 | 925 => Harm::WrongData,
        100 | 121 | 312 | 923 => Harm::Crash,
        _ => Harm::StaleDocument,
    }
}

fn assertions_of(problem: &Problem) -> Option<Vec<Assertion>> {
    let outcome = problem.interaction.unpack().outcome;
    let Some(status) = outcome.status else { return Some(vec![Assertion::NO_SERVER_ERROR]) };
    Some(match problem.kind.code {
        309 => vec![Assertion::NoStackTrace],
        200 => {
            let pointer = problem.details.first()?.strip_prefix("body")?.split_once(": ")?.0.to_owned();
            let (place, keyword) = problem.signature.rsplit_once(": ")?;
            let property = place.rsplit_once('.').filter(|_| keyword == "required").map(|(_, name)| name.to_owned());
            let rule = Assertion::RuleKept { pointer, keyword: keyword.to_owned(), property };
            vec![
                Assertion::status(status),
                if matches!(keyword, "empty" | "not JSON") { Assertion::Json } else { rule },
            ]
        }
        _ if status >= 500 => vec![Assertion::NO_SERVER_ERROR],
        206 | 308 | 311 | 924 => vec![Assertion::REFUSED],
        120 | 122 | 306 if status >= 400 => vec![Assertion::ACCEPTED],
        101..=111 | 920 => vec![Assertion::StatusOtherThan { status }, Assertion::NO_SERVER_ERROR],
        921 => vec![match (outcome.body?.media_type, "Content-Type".to_owned()) {
            (Some(value), name) => Assertion::HeaderOtherThan { name, value: value.into() },
            (None, name) => Assertion::HeaderPresent { name },
        }],
        922 => vec![
            Assertion::status(status),
            Assertion::HeaderPresent { name: problem.signature.split_once(' ')?.1.to_owned() },
        ],
        113 => vec![Assertion::ChangedByTheDeletion],
        _ => {
            let fields =
                problem.details.iter().filter(|it| it.starts_with('/')).filter_map(|it| it.split_once(" was "));
            fields.map(|(field, _)| Assertion::Unchanged { field: field.to_owned() }).collect()
        }
    })
}
