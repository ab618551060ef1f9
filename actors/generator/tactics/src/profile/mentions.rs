//! Finds the inputs that a complaint is about.

use restest_case::TestCase;
use restest_memory::{Compact, Complaint, Hint, Rule};
use restest_openapi::Location;
use restest_resources::{Name, Word, words_of};
use serde_json::Value;

use super::choice::{Arm, Choice, SlotId};
use super::operation::Profile;
use super::slot::SlotProfile;

const MOST_MENTIONS: usize = 4;
const SHORTEST_ECHO: usize = 4;

impl Profile {
    /// By the field that the reply names, else by names in its sentence and by values that it repeats.
    pub(super) fn mentioned(&self, complaint: &Complaint, case: &TestCase, choices: &[Choice]) -> Vec<SlotId> {
        let named = self.named(&complaint.field);
        if !named.is_empty() {
            return named;
        }
        let echoed = self.echoed(&complaint.text, case);
        if !echoed.is_empty() && complaint.rule != Rule::Required {
            return echoed;
        }
        let sentence = words_of(&[&complaint.field.join(" "), " ", &complaint.text].concat());
        let sentence: Vec<Word> = sentence.iter().map(|word| Word::of(word)).collect();
        let was_sent = |id: SlotId| choices.iter().any(|choice| choice.slot == id && choice.arm != Arm::Absent);
        let was_met = |id: SlotId| choices.iter().any(|choice| choice.slot == id);
        let mut scored: Vec<(SlotId, usize)> = self
            .slots()
            .filter(|(id, _)| was_met(*id))
            .filter_map(|(id, slot)| {
                // What is missing is something that was not sent; any other fault is in something that was.
                let is_likely = was_sent(id) != (complaint.rule == Rule::Required) || slot.is_free_form;
                Some((id, self.presence_in(&sentence, slot)? + 8 * usize::from(is_likely)))
            })
            .collect();
        if scored.is_empty() && matches!(complaint.rule, Rule::Wants(Hint::Format(_))) {
            return self.few_made_up_texts(choices);
        }
        let best = scored.iter().map(|(_, score)| *score).max().unwrap_or(0);
        scored.retain(|(_, score)| score + 2 >= best);
        scored.sort_by_key(|(id, score)| (usize::MAX - score, self.slot(*id).depth));
        scored.into_iter().map(|(id, _)| id).take(MOST_MENTIONS).collect()
    }

    /// A refusal that names a format and no field is about one of these, if they are few.
    fn few_made_up_texts(&self, choices: &[Choice]) -> Vec<SlotId> {
        let is_made_up = |it: &&Choice| it.arm == Arm::Random && matches!(it.value.as_deref(), Some(Compact::Text(_)));
        let texts: Vec<_> = choices.iter().filter(is_made_up).map(|choice| choice.slot).collect();
        if texts.len() <= MOST_MENTIONS { texts } else { Vec::new() }
    }

    /// The slots whose paths end most like `field`. Frameworks put names of their own between the steps.
    fn named(&self, field: &[String]) -> Vec<SlotId> {
        let steps: Vec<Word> = field.iter().map(|step| Name::of(step).whole).collect();
        let Some(last) = steps
            .iter()
            .rev()
            .find(|step| self.slots().any(|(_, slot)| slot.name.whole == **step && slot.path != "body"))
        else {
            return Vec::new();
        };
        let fit = |slot: &SlotProfile| {
            let own = slot.path.split('.').map(|step| Name::of(step).whole);
            own.map(|step| if steps.contains(&step) { 2 } else { -1 }).sum::<i32>()
        };
        let candidates: Vec<_> =
            self.slots().filter(|(_, slot)| slot.name.whole == *last).map(|(id, slot)| (id, fit(slot))).collect();
        let best = candidates.iter().map(|(_, fit)| *fit).max();
        candidates.into_iter().filter(|(_, fit)| Some(*fit) == best).map(|(id, _)| id).take(MOST_MENTIONS).collect()
    }

    /// How clearly the sentence names the slot, if it does: longer names and named parents count for more.
    fn presence_in(&self, sentence: &[Word], slot: &SlotProfile) -> Option<usize> {
        let length = slot.words.len();
        let is_whole = length > 0
            && (sentence.contains(&slot.name.whole) || sentence.windows(length).any(|run| run == slot.words));
        let is_scattered = length > 1 && slot.words.iter().all(|word| sentence.contains(word));
        let is_by_its_noun =
            slot.name.identifies() && slot.name.noun.is_some_and(|noun| sentence.contains(&noun.whole));
        let own = match (is_whole, is_scattered, is_by_its_noun) {
            (true, ..) => 2 + length,
            (_, true, _) => 1 + length,
            (.., true) => 1,
            _ => return None,
        };
        let parent =
            slot.path.trim_end_matches("[]").rsplit_once('.').and_then(|(parent, _)| self.find(slot.location, parent));
        let is_parent_named = parent.and_then(|parent| parent.words.last()).is_some_and(|word| sentence.contains(word));
        Some(own + 3 * usize::from(is_parent_named))
    }

    fn echoed(&self, text: &str, case: &TestCase) -> Vec<SlotId> {
        let mut found = Vec::new();
        let parameters = case.parameters.iter().map(|one| (one.location, one.name.as_str(), &one.value));
        for (location, path, value) in
            parameters.chain(case.body.iter().map(|body| (Location::Body, "body", &*body.value)))
        {
            find_echoes(value, &mut path.to_owned(), text, &mut |path| {
                found.extend(self.slot_at[location as usize].get(path).copied());
            });
        }
        // A sentence often names the thing too, before it comes to the faulty value inside it.
        let is_inside = |id: SlotId| self.slot(id).location != Location::Path && !self.slot(id).name.is_bare();
        if found.iter().any(|id| is_inside(*id)) {
            found.retain(|id| is_inside(*id));
        }
        found.into_iter().take(MOST_MENTIONS).collect()
    }
}

fn find_echoes(value: &Value, path: &mut String, text: &str, found: &mut impl FnMut(&str)) {
    let length = path.len();
    match value {
        Value::String(sent) if sent.len() >= SHORTEST_ECHO && text.contains(sent.as_str()) => found(path),
        Value::Array(items) => {
            path.push_str("[]");
            items.iter().for_each(|item| find_echoes(item, path, text, found));
        }
        Value::Object(object) => {
            for (key, inner) in object {
                path.truncate(length);
                path.extend([".", key]);
                find_echoes(inner, path, text, found);
            }
        }
        _ => {}
    }
    path.truncate(length);
}
