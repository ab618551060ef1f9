//! A list contradicts the things, or itself. One script makes a few things that differ, and tries all rules on them.

mod filters;
mod limits;
mod membership;
mod order;
mod pages;
mod survey;
mod totals;

use std::sync::Arc;

use restest_case::{Interaction, Place};
use restest_resources::Effect;
use restest_run::Run;
use serde::{Deserialize, Serialize};

use self::survey::Survey;
use crate::fields::Field;
use crate::listing::Listing;
use crate::prelude::*;

const fn kind(
    code: u16,
    id: &'static str,
    label: &'static str,
    title: &'static str,
    advice: &'static str,
) -> FaultKind {
    FaultKind {
        check: "listDisagrees",
        code,
        id,
        descriptive_name: title,
        test_case_label: label,
        title,
        harm: Harm::WrongData,
        advice,
    }
}

#[rustfmt::skip]
static KINDS: [FaultKind; 6] = [
    kind(930, "RESTEST_LIST_DISAGREES_WITH_THINGS", "listDisagreesWithThings", "A list disagrees with the things",
        "Let the list read what the writes change: clear its cache or index on each, and leave out what is deleted."),
    kind(931, "RESTEST_WRONG_FILTER", "wrongFilter", "A filter keeps the wrong things",
        "Apply the parameter whenever it is present, also when it is false or 0, and before the page is cut."),
    kind(932, "RESTEST_WRONG_ORDER", "wrongOrder", "A sort does not sort",
        "Sort by the field's own type, in the direction asked for, and before the page is cut."),
    kind(933, "RESTEST_PAGES_SKIP_OR_REPEAT", "pagesSkipOrRepeat", "Pages skip or repeat",
        "Start each page just after the last item of the one before, in an order that a unique column settles."),
    kind(934, "RESTEST_WRONG_LIMIT", "wrongLimit", "A limit does not limit",
        "Return at most as many items as were asked for, whichever other parameters come with it."),
    kind(935, "RESTEST_WRONG_TOTAL", "wrongTotal", "A total is wrong",
        "Count with the same conditions as the query that lists, and without its limit."),
];

pub(super) static CHECK: Check = Check::of_sequences(&KINDS, "listAgrees", scripts, verdict);

/// What a judged step is to show.
#[derive(Serialize, Deserialize)]
struct Claim {
    rule: Rule,
    /// The field in which the things were made to differ. Shrinking must leave it, though other rows could stand in.
    varied: Option<Place>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Rule {
    Listed,
    ListedLate,
    Unlisted,
    Filter(filters::Filter),
    Order(order::Order),
    Pages(pages::Pager),
    Limit(Place),
    Total(totals::Counted),
}

/// The steps of a claim: the things that were made, and the reads before the one that is judged.
#[derive(Clone, Copy)]
struct Story<'a> {
    run: &'a Run,
    earlier: &'a [Arc<Interaction>],
    last: &'a Interaction,
}

impl<'a> Story<'a> {
    /// The first is the list as it is with no parameter but a wide limit.
    fn lists(&self) -> Option<Vec<Listing<'a>>> {
        self.earlier
            .iter()
            .filter(|it| it.case.operation == self.last.case.operation)
            .map(|it| Listing::of(it))
            .collect()
    }

    fn judge(self, rule: &Rule) -> Option<Verdict<'a>> {
        match rule {
            Rule::Listed => membership::judge_the_new(self),
            Rule::ListedLate => membership::judge_the_late(self),
            Rule::Unlisted => membership::judge_the_deleted(self),
            Rule::Filter(filter) => filter.judge(self),
            Rule::Order(order) => order.judge(self),
            Rule::Pages(pager) => pager.judge(self),
            Rule::Limit(limit) => limits::judge(self, limit),
            Rule::Total(counted) => counted.judge(self),
        }
    }

    fn fault(
        self,
        code: u16,
        is_proven: bool,
        signature: String,
        summary: String,
        fixed: Option<Assertion>,
    ) -> Option<Verdict<'a>> {
        let kind = KINDS.iter().find(|kind| kind.code == code)?;
        // Lists share their code for pages, and each has its own for filters and orders.
        let cause = matches!(code, 933 | 934).then(|| format!("In several lists, {signature}"));
        let write_up = move || WriteUp::new(summary).with_steps(self.last).caused_by(cause).fixed_when(fixed);
        Fault::error(kind, signature, write_up).an_error_if(is_proven).into()
    }
}

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, first) = (relatives.run, relatives.first);
    if run.resources.facts(first).effect != Effect::Reads {
        let others = [relatives.read(), relatives.updates().last().copied(), relatives.delete()];
        let script = |list| {
            let steps = move |sequence| async move {
                let mut survey = Survey::of_new_things(sequence, first, list).await?;
                try_the_parameters(&mut survey).await;
                Some(())
            };
            let of_members = move |sequence| membership::steps(sequence, [first, list], others);
            let has_parameters = !Field::of_a_read(run, list).is_empty();
            [Some(Script::new(of_members)), has_parameters.then(|| Script::new(steps))]
                .map(|it| Some(it?.thorough(list)))
        };
        return relatives.lists().into_iter().flat_map(script).flatten().collect();
    }
    // What no operation creates, such as a history, must still agree with itself.
    let steps = move |sequence| async move {
        try_the_parameters(&mut Survey::of_what_is_there(sequence, first).await?).await;
        Some(())
    };
    let is_worth_it = relatives.is_a_list_with_no_maker() && !Field::of_a_read(run, first).is_empty();
    is_worth_it.then(|| Script::new(steps).thorough(first)).into_iter().collect()
}

async fn try_the_parameters(survey: &mut Survey) {
    let all = Arc::clone(&survey.all);
    survey.claim(Rule::Total(totals::Counted::All), None, &[], &all).await;
    limits::probe(survey).await;
    let filtered = filters::probe(survey).await;
    let sorted = order::probe(survey).await;
    for (base, varied) in [Some((all, None)), filtered, sorted].into_iter().flatten() {
        pages::probe(survey, base, varied).await;
    }
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let Claim { rule, varied } = subject.about()?;
    let mut creations = subject.earlier().iter().filter(|it| it.case.operation != subject.operation.id);
    let is_whole =
        creations.all(|it| varied.as_ref().is_none_or(|place| it.succeeded() && it.case.value_at(place).is_some()));
    is_whole.then(|| Story { run: subject.run, earlier: subject.earlier(), last: subject.interaction }.judge(&rule))?
}
