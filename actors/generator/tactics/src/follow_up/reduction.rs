//! Ever smaller traces: first with fewer steps and optional parts, then with plainer values.

use std::collections::BTreeSet;

use restest_case::Place;
use restest_openapi::Location;

use super::plain;
use super::scope::{Cut, Scope, Site};
use super::subject::{Care, Outcome, Spent, Subject};

/// What has been tried, so that no stage tries it again.
#[derive(Default)]
pub(super) struct Reduction {
    /// Without one of these the problem goes away.
    kept: BTreeSet<Cut>,
    made_plain: BTreeSet<Site>,
    /// The parts without which, or with a plain value in which, the last request was accepted.
    pub blamed: Vec<Place>,
}

impl Reduction {
    /// Takes out spare steps and optional parts, many at a time and then singly. Unless it `reaches_back`, only the
    /// last request is changed.
    pub async fn cut(&mut self, subject: &mut Subject, reaches_back: bool) -> Result<(), Spent> {
        // Most of what is left of such steps is needed, so batches would only fail.
        let is_by_columns = reaches_back && subject.trace.is_judged_as_a_whole() && self.cut_columns(subject).await?;
        let mut batch = if is_by_columns { 1 } else { usize::MAX };
        loop {
            let scope = Scope { run: &subject.run, trace: &subject.trace, reaches_back };
            let mut cuts = scope.spare(&self.kept);
            cuts.truncate(batch);
            if cuts.is_empty() {
                return Ok(());
            }
            let (candidate, last) = (scope.without(&cuts), subject.trace.last.id);
            match (subject.try_instead(candidate).await?, cuts.as_slice()) {
                (Outcome::Shown(_), _) => {}
                (outcome, [cut]) => {
                    if let (Outcome::Accepted, Cut::Part((id, place))) = (outcome, cut) {
                        self.blamed.extend((*id == last).then(|| place.clone()));
                    }
                    self.kept.insert(cut.clone());
                    batch = if is_by_columns { 1 } else { usize::MAX };
                }
                _ => batch = cuts.len() / 2,
            }
        }
    }

    /// Takes a part out of all steps of one operation at once. False if no steps share one.
    async fn cut_columns(&self, subject: &mut Subject) -> Result<bool, Spent> {
        let columns = Scope { run: &subject.run, trace: &subject.trace, reaches_back: true }.columns(&self.kept);
        for column in &columns {
            let candidate = Scope { run: &subject.run, trace: &subject.trace, reaches_back: true }.without(column);
            subject.try_instead(candidate).await?;
        }
        Ok(!columns.is_empty())
    }

    /// Replaces the values, outside paths, that cost a step to get.
    pub async fn detach(&mut self, subject: &mut Subject) -> Result<(), Spent> {
        let mut batch = usize::MAX;
        loop {
            let scope = Scope { run: &subject.run, trace: &subject.trace, reaches_back: true };
            let (mut sites, mut candidate) = (Vec::new(), subject.trace.clone());
            for (case, part) in scope.parts().filter(|(case, part)| plain::is_detachable(case, &part.place)) {
                let site = (case.id, part.place.clone());
                if sites.len() < batch
                    && !self.made_plain.contains(&site)
                    && let Some(value) = plain::detached_value(scope.run, case, &part, &mut subject.rng)
                {
                    scope.put(&mut candidate, &site, &value);
                    sites.push(site);
                }
            }
            if sites.is_empty() {
                return Ok(());
            }
            if subject.try_instead(candidate).await?.is_shown() || sites.len() == 1 {
                self.made_plain.extend(sites);
            } else {
                batch = sites.len() / 2;
            }
        }
    }

    /// Puts plain values in place of odd ones, and halves a long text that must stay.
    pub async fn make_plain(&mut self, subject: &mut Subject, reaches_back: bool) -> Result<(), Spent> {
        loop {
            let scope = Scope { run: &subject.run, trace: &subject.trace, reaches_back };
            let is_cheap = |id| id == scope.trace.last.id && !scope.trace.is_judged_as_a_whole();
            let next = scope.parts().find_map(|(case, part)| {
                let is_odd = if is_cheap(case.id) { plain::is_odd } else { plain::is_unreadable };
                let site = Some((case.id, part.place.clone())).filter(|site| !self.made_plain.contains(site))?;
                let value =
                    is_odd(case, &part.place).then(|| plain::value_for(scope.run, case, &part, &mut subject.rng))??;
                Some((scope.with_valid(&site, &value), site))
            });
            let Some((candidate, site)) = next else { return Ok(()) };
            let is_in_the_last = site.0 == subject.trace.last.id;
            self.made_plain.insert(site.clone());
            let outcome = subject.try_instead(candidate).await?;
            self.blamed.extend((is_in_the_last && matches!(outcome, Outcome::Accepted)).then(|| site.1.clone()));
            while let Some(half) =
                plain::half_of(&subject.trace.last, &site.1).filter(|_| is_in_the_last && !outcome.is_shown())
            {
                let candidate = Scope { run: &subject.run, trace: &subject.trace, reaches_back }.with(&site, &half);
                if !subject.try_instead(candidate).await?.is_shown() {
                    break;
                }
            }
        }
    }

    /// Takes the required parts out of a crash's last request that it needs no more than the API does. Without such a
    /// part and without the trigger the request must be answered normally, or the missing part is a cause of its own.
    pub async fn cut_required(&mut self, subject: &mut Subject, trigger: &Place) -> Result<(), Spent> {
        let id = subject.trace.last.id;
        while trigger.location != Location::Path && subject.trace.last.value_at(trigger).is_some() {
            let scope = Scope { run: &subject.run, trace: &subject.trace, reaches_back: false };
            let is_apart =
                |place: &Place| place.location != Location::Path && !place.holds(trigger) && !trigger.holds(place);
            let apart: Vec<_> = scope.parts().filter(|(_, part)| part.required && is_apart(&part.place)).collect();
            let Some(cut) = apart
                .into_iter()
                .find_map(|(_, it)| Some(Cut::Part((id, it.place))).filter(|cut| !self.kept.contains(cut)))
            else {
                break;
            };
            let candidate = scope.without(std::slice::from_ref(&cut));
            let control = scope.without(&[cut.clone(), Cut::Part((id, trigger.clone()))]);
            self.kept.insert(cut);
            if subject.attempt(&control, subject.way, Care::Quick).await?.is_normal() {
                subject.try_instead(candidate).await?;
            }
        }
        Ok(())
    }
}
