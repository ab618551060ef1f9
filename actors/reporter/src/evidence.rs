//! Turns an exchange into what a report keeps of it: clipped, masked and packed.

use std::sync::Arc;

use jiff::Timestamp;
use restest_case::{CaseId, HttpRequest, Identity, Interaction, MASK, Place, Purpose, TestCase};
use restest_messages::{Finding, steps_to};
use restest_openapi::{Location, OperationId};
use restest_report::{
    CaseRecord, Category, HeaderRecord, InteractionRecord, Packed, PackedInteraction, PackedSteps, Refusal, Report,
    RequestRecord, SentValue, StepRecord, WriteUp, status_class,
};
use restest_run::Run;
use restest_secrets::Mask;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::words;

const LONGEST_REFUSAL: usize = 400;
const MOST_VALUES_OF_A_REFUSAL: usize = 20;

pub(crate) struct Evidence {
    run: Arc<Run>,
}

/// An exchange as a report shows it.
pub(crate) struct Exhibit<'a> {
    pub interaction: PackedInteraction,
    pub operation: String,
    pub sent_at: Timestamp,
    /// For whatever is said about it.
    pub mask: Mask<'a>,
}

/// The requests that lead to an exchange, as a report shows them.
pub(crate) struct Steps {
    pub records: PackedSteps,
    pub requests: Vec<(CaseId, OperationId)>,
}

impl Evidence {
    pub fn new(run: Arc<Run>) -> Self {
        Self { run }
    }

    pub fn exhibit(&self, interaction: &Interaction) -> Option<Exhibit<'_>> {
        let (mut record, mask) = self.shown(interaction)?;
        let (operation, sent_at) = (record.test_case.operation.to_string(), record.sent_at);
        record.against = interaction.twin.as_ref().and_then(|twin| Some(Box::new(self.shown(&twin.old)?.0)));
        let interaction = self.packed(&record)?;
        Some(Exhibit { interaction, operation, sent_at, mask })
    }

    /// Its record, masked and clipped, and its mask.
    fn shown<'a: 'r, 'r>(&'a self, interaction: &'r Interaction) -> Option<(InteractionRecord<'r>, Mask<'a>)> {
        let (mut record, mask) = (self.record(interaction), self.run.secrets().mask_for(interaction));
        if let Some(reply) = interaction.reply() {
            record.outcome.headers = Some(HeaderRecord::masked(&reply.headers, &mask));
            record.outcome.body.iter_mut().for_each(|body| body.mask(&reply.body, &mask));
        }
        for body in [&mut record.request.body, &mut record.outcome.body].into_iter().flatten() {
            body.clip(self.run.settings.report.most_body_bytes_kept);
        }
        Some((self.hidden(record, &mask)?, mask))
    }

    pub fn write_up(&self, finding: &Finding, interaction: &Interaction, exhibit: &Exhibit) -> WriteUp {
        let Exhibit { interaction: record, operation, mask, .. } = exhibit;
        WriteUp {
            category: Category::of(finding.kind, finding.severity),
            context: finding.context.as_deref().map(|context| mask.said(context)),
            operation: operation.clone(),
            summary: mask.said(&finding.summary),
            details: finding.details.iter().map(|detail| mask.said(detail)).collect(),
            curl: self.curl(interaction),
            status: interaction.status(),
            status_class: status_class(interaction.status()),
            interaction: record.clone(),
            problem: finding.problem.to_string(),
        }
    }

    pub fn steps(&self, interaction: &Interaction) -> Option<Steps> {
        let with_its_request = |case: Arc<TestCase>| Some((self.request_of(&case, interaction)?, case));
        let steps: Vec<_> = steps_to(interaction).into_iter().filter_map(with_its_request).collect();
        let records: Vec<_> = steps.iter().filter_map(|(request, case)| self.step(case, request)).collect();
        let requests = steps.iter().map(|(_, case)| (case.id, case.operation)).collect();
        Some(Steps { records: self.packed(&records)?, requests })
    }

    pub fn case(&self, case: &TestCase) -> Option<Packed<CaseRecord<'static>>> {
        let (case, mask) = (case.again(Purpose::Prerequisite), self.run.secrets().mask_for_request(case));
        self.packed(&self.hidden(CaseRecord::of(&self.run.api, &case), &mask)?)
    }

    fn step<'a>(&'a self, case: &'a TestCase, request: &'a HttpRequest) -> Option<StepRecord<'a>> {
        let mask = self.run.secrets().mask_for_request(case);
        Some(StepRecord {
            curl: mask.hide(&restest_wire::curl(request)),
            test_case: self.hidden(CaseRecord::of(&self.run.api, case), &mask)?,
            request: self.hidden(RequestRecord::of(request), &mask)?,
        })
    }

    pub fn refusal(&self, interaction: &Interaction) -> Refusal {
        let mask = self.run.secrets().mask_for(interaction);
        let message = match interaction.reply() {
            Some(reply) => {
                let start = reply.body.get(..8 * LONGEST_REFUSAL).unwrap_or(&reply.body);
                let text = String::from_utf8_lossy(mask.reply(start).as_deref().unwrap_or(start)).into_owned();
                if text.trim_start().starts_with('<') { restest_checks::without_markup(&text) } else { text }
            }
            None => self.record(interaction).outcome.reason.unwrap_or_default().into_owned(),
        };
        let kept = LONGEST_REFUSAL.min(self.run.settings.report.most_body_bytes_kept);
        Refusal {
            status: interaction.status(),
            message: if kept == 0 { String::new() } else { words::brief(&message, kept) },
            count: 1,
            curl: self.curl(interaction),
            values: self.hidden(self.required_values(&interaction.case), &mask).unwrap_or_default(),
        }
    }

    pub fn curl(&self, interaction: &Interaction) -> String {
        self.run.secrets().mask_for_request(&interaction.case).hide(&restest_wire::curl(&interaction.request))
    }

    fn record<'a>(&'a self, interaction: &'a Interaction) -> InteractionRecord<'a> {
        InteractionRecord::of(&self.run.api, self.run.started_at, interaction)
    }

    /// Hides the secrets that became known only after a part of the report was written up.
    pub fn hide_late_secrets(&self, report: &mut Report) {
        let mask = self.run.secrets().mask();
        if mask.is_empty() {
            return;
        }
        report.problems.retain_mut(|problem| self.written(mask.record(problem)).is_some());
        report.findings.retain_mut(|finding| self.written(mask.record(finding)).is_some());
        for row in &mut report.operations {
            row.commonest_refusal = row.commonest_refusal.take().and_then(|refusal| self.hidden(refusal, &mask));
        }
        report.api.base_url = mask.hide(&report.api.base_url);
        report.api.document = report.api.document.as_deref().map(|document| mask.hide(document));
        report.settings.iter_mut().for_each(|row| row.value = mask.hide(&row.value));
    }

    fn hidden<T: Serialize + DeserializeOwned>(&self, mut record: T, mask: &Mask) -> Option<T> {
        self.written(mask.record(&mut record)).map(|()| record)
    }

    fn packed<T>(&self, record: &impl Serialize) -> Option<Packed<T>> {
        self.written(Packed::of(record))
    }

    fn written<T>(&self, outcome: serde_json::Result<T>) -> Option<T> {
        outcome.map_err(|error| self.run.failures.record("a fault could not be written up", error.to_string())).ok()
    }

    /// A step's request as it went out where that is still held, and built again otherwise.
    fn request_of(&self, case: &TestCase, last: &Interaction) -> Option<HttpRequest> {
        let earlier = last.case.step.iter().flat_map(|step| &step.earlier).map(Arc::as_ref);
        let held = earlier.chain([last]);
        if let Some(held) = held.clone().find(|held| held.case.id == case.id) {
            return Some(held.request.clone());
        }
        let mut request = restest_wire::encode(&self.run.api, &self.run.base_url, case).ok()?;
        let has_keys = |case: &TestCase| matches!(case.identity, Identity::User(_));
        let keyed = held.filter(|held| has_keys(&held.case) && has_keys(case));
        if let Some(held) = keyed.max_by_key(|held| held.case.identity == case.identity) {
            copy_masked_keys(&held.request, &mut request);
        }
        Some(request)
    }

    /// The required parameters, and the body's properties.
    fn required_values(&self, case: &TestCase) -> Vec<SentValue> {
        let operation = self.run.api.operation(case.operation);
        let required = operation.parameters.iter().filter(|parameter| parameter.required);
        let mut places: Vec<_> = required.map(|it| Place::parameter(it.location, &it.name)).collect();
        let body = Place::parameter(Location::Body, "");
        match case.value_at(&body) {
            Some(Value::Object(properties)) => places.extend(properties.keys().map(|name| body.child(name))),
            _ => places.push(body),
        }
        let sent = |place: &Place| {
            Some(SentValue { location: place.location, place: place.dotted(), value: case.value_at(place)?.clone() })
        };
        places.iter().filter_map(sent).take(MOST_VALUES_OF_A_REFUSAL).collect()
    }
}

/// Shows where the keys go in a request that was built again, since only the sender adds them.
pub(crate) fn copy_masked_keys(from: &HttpRequest, to: &mut HttpRequest) {
    for (name, value) in &from.headers {
        if value.to_str().is_ok_and(|text| text.contains(MASK)) {
            to.headers.entry(name).or_insert_with(|| value.clone());
        }
    }
    let query = from.url.split_once('?').map_or("", |(_, query)| query);
    for pair in query.split('&').filter(|pair| pair.contains(MASK)) {
        let separator = if to.url.contains('?') { "&" } else { "?" };
        to.url.extend([separator, pair]);
    }
}
