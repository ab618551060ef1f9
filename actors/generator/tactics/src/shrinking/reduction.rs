//! Ever smaller episodes: first with fewer steps and optional parts, then with plainer values.

use std::collections::BTreeSet;
use std::sync::Arc;

use restest_case::Place;
use restest_openapi::Location;
use restest_run::{Pcg, Run};
use restest_values::Part;

use super::episode::Episode;
use super::plain;
use super::scope::{Cut, Scope, Site, relabel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Shown,
    Accepted,
    Refused,
    /// Another server error, or no answer to the last request.
    Failed,
}

enum Trial {
    Without(Vec<Cut>),
    /// Plain values in place of derived ones.
    Detached(Vec<Site>),
    Plain(Site),
    Half(Site),
    /// Without a required part and without the trigger, to see that the missing part is not a cause of its own.
    Control(Site),
}

#[derive(Default)]
pub(super) struct Reduction {
    is_a_server_error: bool,
    /// With one of these the problem goes away.
    ruled_out: BTreeSet<Cut>,
    /// The same, seen once. Another request may have disturbed a judged sequence, so that takes two tries.
    doubted: BTreeSet<Cut>,
    /// Each has had its try at a plain value, or at half its length.
    made_plain: BTreeSet<Site>,
    halved: BTreeSet<Site>,
    /// Required parts that passed their control, and so count as optional.
    cleared: BTreeSet<Site>,
    /// How many cuts to make at once; all, if none.
    batch: Option<usize>,
    /// The same for derived values.
    detached_at_once: Option<usize>,
    trial: Option<Trial>,
    has_had_a_second_try: bool,
    needs_two_tries: bool,
    /// The parts without which, or with a plain value in which, the last request was accepted.
    blamed: Vec<Site>,
}

impl Reduction {
    pub fn new(is_a_server_error: bool) -> Self {
        Self { is_a_server_error, ..Self::default() }
    }

    /// The next episode to try, where `smallest` is the last that showed the problem. Unless it `reaches_back`, only
    /// the last request is changed.
    pub fn candidate(
        &mut self,
        run: &Arc<Run>,
        smallest: &Episode,
        reaches_back: bool,
        rng: &mut Pcg,
    ) -> Option<Episode> {
        let scope = Scope { run, episode: smallest, reaches_back };
        self.needs_two_tries = smallest.is_judged_as_a_whole();
        loop {
            // Where every step is sent, fewer steps make all later tries cheaper.
            let detached = if reaches_back { self.detached(&scope, rng) } else { None };
            let (trial, candidate) = detached
                .or_else(|| self.fewer(&scope))
                .or_else(|| self.detached(&scope, rng))
                .or_else(|| self.plainer(&scope, rng))
                .or_else(|| self.shorter(&scope))
                .or_else(|| self.other_choice(&scope))
                .or_else(|| self.control(&scope))?;
            (self.trial, self.has_had_a_second_try) = (Some(trial), false);
            if candidate.requests().all(|case| restest_wire::encode(&run.api, &run.base_url, case).is_ok()) {
                return Some(candidate);
            }
            self.learn(Outcome::Failed);
        }
    }

    /// Bold reductions of the whole episode, each of which would save many tries.
    pub fn leaps(&self, run: &Arc<Run>, episode: &Episode) -> Vec<Episode> {
        let scope = Scope { run, episode, reaches_back: true };
        let detached = self.detached(&scope, &mut run.stream("shrinking", episode.last.id.0));
        self.fewer(&scope).into_iter().chain(detached).map(|(_, leap)| leap).collect()
    }

    /// True once for a candidate that only leaves things out: that seldom explains a lost thing or a lost reply.
    pub fn takes_a_second_try(&mut self) -> bool {
        matches!(self.trial, Some(Trial::Without(_))) && !std::mem::replace(&mut self.has_had_a_second_try, true)
    }

    /// Takes in what became of the candidate. True if that is now the smallest.
    pub fn learn(&mut self, outcome: Outcome) -> bool {
        match (self.trial.take(), outcome) {
            (Some(Trial::Control(site)), Outcome::Accepted | Outcome::Refused) => drop(self.cleared.insert(site)),
            (Some(Trial::Control(site)), _) => drop(self.ruled_out.insert(Cut::Part(site))),
            (Some(trial), Outcome::Shown) => {
                self.held(trial);
                return true;
            }
            (Some(trial), _) => {
                let site = self.went_away(trial);
                self.blamed.extend(site.filter(|_| outcome == Outcome::Accepted));
            }
            (None, _) => {}
        }
        false
    }

    fn held(&mut self, trial: Trial) {
        let sites = match trial {
            Trial::Detached(sites) => sites,
            Trial::Plain(site) => vec![site],
            _ => return,
        };
        for site in sites {
            // What earlier requests needed only to supply the old value can go now.
            self.ruled_out.retain(|cut| !matches!(cut, Cut::Part((id, _)) if *id < site.0));
            self.made_plain.insert(site);
        }
    }

    /// Returns the one part that was changed, if it was one.
    fn went_away(&mut self, trial: Trial) -> Option<Site> {
        self.batch = None;
        match trial {
            Trial::Without(cuts) if cuts.len() > 1 => self.batch = Some(cuts.len() / 2),
            Trial::Without(mut cuts) => return self.rule_out(cuts.pop()?),
            Trial::Detached(sites) => {
                self.detached_at_once = Some(sites.len() / 2).filter(|half| *half > 0);
                return <[Site; 1]>::try_from(sites).ok().and_then(|[site]| self.went_away(Trial::Plain(site)));
            }
            Trial::Plain(site) => return self.made_plain.insert(site.clone()).then_some(site),
            Trial::Half(site) => return self.halved.insert(site.clone()).then_some(site),
            Trial::Control(_) => {}
        }
        None
    }

    fn rule_out(&mut self, cut: Cut) -> Option<Site> {
        if self.needs_two_tries && self.doubted.insert(cut.clone()) {
            self.batch = Some(1);
            return None;
        }
        self.ruled_out.insert(cut.clone());
        if let Cut::Part(site) = cut { Some(site) } else { None }
    }

    /// The place in the last request of the value that sets the problem off.
    pub fn trigger(&self, smallest: &Episode) -> Option<Place> {
        let last = &smallest.last;
        let blamed = self.blamed.iter().rfind(|(id, _)| *id == last.id && !smallest.is_judged_as_a_whole());
        last.mutation.as_ref().map(|mutation| &mutation.place).or(blamed.map(|(_, place)| place)).cloned()
    }

    /// Whether the candidate was aimed at a thing that is not there.
    pub fn has_changed_the_path(&self) -> bool {
        matches!(&self.trial, Some(Trial::Plain((_, place))) if place.location == Location::Path)
    }

    /// Takes out a batch of the spare steps and of the outermost optional parts.
    fn fewer(&self, scope: &Scope) -> Option<(Trial, Episode)> {
        let steps = if scope.reaches_back { scope.episode.spare_steps(scope.run) } else { Vec::new() };
        let mut cuts: Vec<_> = steps.into_iter().map(Cut::Step).filter(|cut| !self.ruled_out.contains(cut)).collect();
        let mut outer: Vec<Site> = Vec::new();
        for (case, Part { place, required, .. }) in scope.parts() {
            let site = (case.id, place);
            // Outer parts come first, and a long list has hundreds of items beside one another.
            let depth = |place: &Place| place.pointer.matches('/').count();
            let mut above = outer.iter().take_while(|(id, place)| *id != site.0 || depth(place) < depth(&site.1));
            let is_spare = (!required || self.cleared.contains(&site))
                && !self.ruled_out.contains(&Cut::Part(site.clone()))
                && !above.any(|(id, place)| *id == site.0 && place.holds(&site.1));
            outer.extend(is_spare.then_some(site));
        }
        cuts.extend(outer.into_iter().map(Cut::Part));
        cuts.truncate(self.batch.unwrap_or(usize::MAX));
        let candidate = (!cuts.is_empty()).then(|| scope.without(&cuts))?;
        Some((Trial::Without(cuts), candidate))
    }

    /// Replaces a batch of the values, outside paths, that cost a step to get.
    fn detached(&self, scope: &Scope, rng: &mut Pcg) -> Option<(Trial, Episode)> {
        let (mut sites, mut candidate) = (Vec::new(), None);
        for (case, part) in scope.parts().filter(|(case, part)| plain::is_detachable(case, &part.place)) {
            let site = (case.id, part.place.clone());
            if sites.len() < self.detached_at_once.unwrap_or(usize::MAX)
                && !self.made_plain.contains(&site)
                && let Some(value) = plain::detached_value(scope.run, case, &part, rng)
            {
                scope.put(candidate.get_or_insert_with(|| scope.episode.clone()), &site, &value);
                sites.push(site);
            }
        }
        candidate.map(|candidate| (Trial::Detached(sites), candidate))
    }

    fn plainer(&self, scope: &Scope, rng: &mut Pcg) -> Option<(Trial, Episode)> {
        scope.parts().find_map(|(case, part)| {
            let is_cheap = case.id == scope.episode.last.id && !scope.episode.is_judged_as_a_whole();
            let is_odd = if is_cheap { plain::is_odd } else { plain::is_unreadable };
            let site = Some((case.id, part.place.clone())).filter(|site| !self.made_plain.contains(site))?;
            let value = is_odd(case, &part.place).then(|| plain::value_for(scope.run, case, &part, rng))??;
            let mut candidate = scope.with(&site, &value);
            // What was invalid there no longer is, or is so in another way.
            candidate.edit(&[site.0], |case| relabel(scope.run, case, |mutated| *mutated == site.1));
            Some((Trial::Plain(site), candidate))
        })
    }

    fn shorter(&self, scope: &Scope) -> Option<(Trial, Episode)> {
        scope.parts().filter(|(case, _)| case.id == scope.episode.last.id).find_map(|(case, part)| {
            let site = Some((case.id, part.place)).filter(|site| !self.halved.contains(site))?;
            let candidate = scope.with(&site, &plain::half_of(case, &site.1)?);
            Some((Trial::Half(site), candidate))
        })
    }

    /// Looks for a trigger among the values that are as plain as they can be.
    fn other_choice(&self, scope: &Scope) -> Option<(Trial, Episode)> {
        let last = &scope.episode.last;
        let is_sought = self.is_a_server_error && self.trigger(scope.episode).is_none();
        scope.parts().take_while(|(case, _)| is_sought && case.id == last.id).find_map(|(_, part)| {
            let site = Some((last.id, part.place.clone())).filter(|site| !self.made_plain.contains(site))?;
            let candidate = scope.with(&site, &plain::other_choice(scope.run, last, &part)?);
            Some((Trial::Plain(site), candidate))
        })
    }

    /// Other required parts stay: a fixed API has to accept the earlier steps, and the checks need a request that
    /// breaks the document in one place at most.
    fn control(&self, scope: &Scope) -> Option<(Trial, Episode)> {
        let last = &scope.episode.last;
        let trigger =
            self.trigger(scope.episode).filter(|it| self.is_a_server_error && it.location != Location::Path)?;
        last.value_at(&trigger)?;
        let is_apart =
            |place: &Place| place.location != Location::Path && !place.holds(&trigger) && !trigger.holds(place);
        let apart = scope.parts().filter(|(case, part)| case.id == last.id && part.required && is_apart(&part.place));
        let site =
            apart.map(|(_, part)| (last.id, part.place)).find(|it| !self.ruled_out.contains(&Cut::Part(it.clone())))?;
        let candidate = scope.without(&[Cut::Part(site.clone()), Cut::Part((last.id, trigger))]);
        Some((Trial::Control(site), candidate))
    }
}

#[cfg(test)]
mod tests {
    use restest_case::{BodyValue, Origin, TestCase};
    use serde_json::{Value, json};

    use super::*;

    const DOCUMENT: &str = "
openapi: 3.0.3
paths:
  /notes:
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema:
              required: [title]
              properties: {title: {type: string}, tags: {type: array, items: {type: string}}, size: {type: integer}}
";

    /// The smallest body for which `fails` holds, its trigger, and the number of tries.
    fn reduced(value: Value, is_a_crash: bool, fails: impl Fn(&Value) -> bool) -> (Value, Option<String>, usize) {
        let run = Arc::new(Run::new(Arc::new(restest_openapi::from_text(DOCUMENT).unwrap()), "http://127.0.0.1:1"));
        let body = BodyValue::new("application/json", value, Origin::RANDOM);
        let mut smallest = Episode::of(&run, &TestCase { body: Some(body), ..TestCase::default() }, "");
        let (mut rng, mut reduction, mut tries) = (run.stream("test", 0), Reduction::new(is_a_crash), 0);
        while let Some(candidate) = reduction.candidate(&run, &smallest, false, &mut rng) {
            tries += 1;
            let is_shown = fails(&candidate.last.body.as_ref().unwrap().value);
            if reduction.learn(if is_shown { Outcome::Shown } else { Outcome::Accepted }) {
                smallest = candidate;
            }
        }
        let trigger = reduction.trigger(&smallest).map(|place| place.pointer.into());
        (Value::clone(&smallest.last.body.unwrap().value), trigger, tries)
    }

    #[test]
    fn one_item_is_found_among_many_in_few_tries() {
        let tags: Vec<_> =
            (0..200).map(|index| if index == 137 { "\0".to_owned() } else { format!("t{index}") }).collect();
        let has_nul = |body: &Value| body["tags"].as_array().is_some_and(|tags| tags.contains(&json!("\0")));
        let (body, trigger, tries) = reduced(json!({"title": "💥 💥", "tags": tags, "size": -5}), false, has_nul);
        assert_eq!(body, json!({"title": body["title"], "tags": ["\0"]}));
        assert!(plain::is_plain(body["title"].as_str().unwrap()));
        assert_eq!(trigger.as_deref(), Some("/tags/0"));
        assert!(tries < 40, "{tries}");
    }

    #[test]
    fn a_long_text_is_halved_while_the_problem_holds() {
        let is_long = |body: &Value| body["title"].as_str().is_some_and(|title| title.len() > 255);
        let (body, trigger, _) = reduced(json!({"title": "a".repeat(4_096), "size": 1}), false, is_long);
        assert_eq!((body, trigger.as_deref()), (json!({"title": "a".repeat(256)}), Some("/title")));
    }

    #[test]
    fn a_required_field_goes_only_if_the_trigger_still_decides() {
        let body = json!({"title": "a", "size": 7});
        assert_eq!(reduced(body.clone(), true, |body| body["size"] == 7).0, json!({"size": 7}));
        assert_eq!(reduced(body.clone(), true, |body| body["size"] == 7 || body["title"].is_null()).0, body);
    }
}
