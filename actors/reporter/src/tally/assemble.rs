//! The tally as a report.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use restest_case::TestCase;
use restest_messages::{LapFigures, Outage, StopReason};
use restest_openapi::{Location, Operation, OperationSet, SchemeKind, SecurityScheme};
use restest_report::*;
use restest_run::Phase;
use serde_json::Value;

use super::{Tally, blockers, results};

const CATALOGUE: (&str, &str) = ("Web Fuzzing Commons", "0.12.1");

impl Tally {
    /// The report of a run that has ended after `elapsed`. It takes the problems and findings out of the tally.
    pub fn report(&mut self, elapsed: Duration) -> Report {
        let stopped_by = match self.schedule.stopped {
            _ if self.run.phase.get() >= Phase::Interrupted => StoppedBy::Signal,
            Some(StopReason::Signal) => StoppedBy::Signal,
            Some(StopReason::Unfinished) => StoppedBy::Nothing,
            Some(StopReason::Deadline) | None => StoppedBy::Deadline,
            Some(StopReason::RequestCount) => StoppedBy::RequestCount,
            Some(StopReason::NothingAnswered) => StoppedBy::NothingAnswered,
            Some(StopReason::Unauthorized { .. }) => StoppedBy::Unauthorized,
            Some(StopReason::StoppedAnswering) => StoppedBy::StoppedAnswering,
            Some(StopReason::LockedOut) => StoppedBy::LockedOut,
        };
        self.catch_up();
        self.presume_load();
        let writes = self.writes_behind_the_problems();
        let earlier_writes = writes.iter().filter_map(|case| self.evidence.case(case)).collect();
        let (excerpt, problems, findings) = (self.excerpt(&writes), self.problems.take(), self.write_ups.take());
        Report { earlier_writes, excerpt, ..self.assemble(elapsed, stopped_by, problems, findings) }
    }

    /// The report of a run that goes on.
    pub fn checkpoint(&mut self, elapsed: Duration) -> Report {
        self.catch_up();
        // First, so that the copies can use the room that it frees.
        let excerpt = self.excerpt(&[]);
        let (problems, findings) = (self.problems.all().cloned().collect(), self.write_ups.all().cloned().collect());
        Report { excerpt, ..self.assemble(elapsed, StoppedBy::Nothing, problems, findings) }
    }

    fn writes_behind_the_problems(&self) -> Vec<Arc<TestCase>> {
        let behind = self.problems.steps().filter_map(|steps| {
            let (ids, (_, operation)) = (steps.iter().map(|(id, _)| *id).collect(), steps.last()?);
            Some(self.earlier_writes.behind(&self.run.resources, &ids, *operation))
        });
        behind.flatten().collect::<BTreeMap<_, _>>().into_values().collect()
    }

    fn excerpt(&self, writes: &[Arc<TestCase>]) -> Packed<Value> {
        let of_the_steps = self.problems.steps().flatten().map(|(_, operation)| *operation);
        let operations: OperationSet = of_the_steps.chain(writes.iter().map(|case| case.operation)).collect();
        let (ids, sign_in) = (Vec::from_iter(operations.iter()), &self.options.sign_in_operations[..]);
        if ids.is_empty() {
            return Packed::default();
        }
        Packed::from_json(self.run.api.excerpt(&[&ids, sign_in].concat()).as_bytes())
    }

    fn assemble(
        &self,
        elapsed: Duration,
        stopped_by: StoppedBy,
        problems: Vec<Problem>,
        findings: Vec<Arc<WriteUp>>,
    ) -> Report {
        let run = &self.run;
        let (known_errors, known_warnings) = (self.known_errors, self.known_warnings);
        let mut report = Report {
            created_at: run.moment(elapsed),
            cut_short: matches!(stopped_by, StoppedBy::Signal | StoppedBy::Nothing),
            unauthorized: self.unauthorized(),
            told_to_wait: run.settings.schedule.wait_when_told_to.then(|| self.told_to_wait()),
            totals: Totals { elapsed: Span(elapsed), known_errors, known_warnings, ..Totals::default() },
            operations: self.operation_rows(),
            engine: self.engine_facts(elapsed),
            phases: self.schedule.lap.iter().map(|lap| self.lap_row(lap)).collect(),
            timeline: self.timeline_until(elapsed),
            replies: Replies { with_nothing_wrong: self.with_nothing_wrong, ..Replies::default() },
            findings,
            tool_failures: run.failures.list(),
            stopped_by,
            baseline: self.options.baseline.as_ref().map(|baseline| baseline.facts(&problems)),
            comparison: self.sides.as_ref().and_then(|sides| sides.comparison(run)),
            outages: self.outage_rows(elapsed, stopped_by),
            problems,
            ..self.preamble()
        };
        self.faults.fill(&mut report, run);
        self.evidence.hide_late_secrets(&mut report);
        report.add_up();
        report
    }

    /// The part of the report that is known before the first request.
    fn preamble(&self) -> Report {
        let (run, settings) = (&self.run, &self.run.settings);
        let versioned = |(name, version): (&str, &str)| Versioned { name: name.into(), version: version.into() };
        let setting = |row: restest_config::SettingRow| SettingRow {
            key: row.key.to_owned(),
            value: row.text,
            source: row.source.to_string(),
        };
        Report {
            tool: versioned(("restest", env!("CARGO_PKG_VERSION"))),
            fault_catalogue: versioned(CATALOGUE),
            api: ApiFacts {
                title: run.api.title.clone(),
                base_url: run.base_url.clone(),
                document: self.options.document.clone(),
            },
            run: RunFacts {
                plan: run.plan.name.clone(),
                settings_file: settings.file.clone(),
                stored: self.options.stored,
                had_keys: !run.roster.users.is_empty(),
                had_hooks: self.options.has_hooks,
                seed: Some(run.seed),
                shard: run.shard.map(|shard| ShardFacts { index: shard.index, count: shard.count }),
            },
            document_issues: run.api.issues.clone(),
            keys_not_given: run.api.security_schemes.iter().filter_map(|scheme| self.key_not_given(scheme)).collect(),
            dictionaries: self.dictionary_facts(),
            limits: Limits {
                write_ups_per_operation_and_kind: settings.report.write_ups_per_operation_and_kind,
                write_ups_in_total: settings.report.write_ups_in_total,
                most_body_bytes_kept: settings.report.most_body_bytes_kept,
            },
            settings: settings.rows().into_iter().map(setting).collect(),
            format_version: FORMAT_VERSION,
            ..Report::default()
        }
    }

    fn dictionary_facts(&self) -> DictionaryFacts {
        let (read, refused) = (self.run.dictionaries.read.iter(), self.run.dictionaries.refused.iter());
        DictionaryFacts {
            read: read.map(|it| DictionaryRead { name: it.name.clone(), from: it.from.clone() }).collect(),
            refused: refused.map(|it| DictionaryRefused { from: it.from.clone(), reason: it.reason.clone() }).collect(),
        }
    }

    fn key_not_given(&self, scheme: &SecurityScheme) -> Option<KeyNotGiven> {
        if self.has_key_for(scheme) {
            return None;
        }
        let schemes = &self.run.api.security_schemes;
        let is_given = |name: &String| schemes.iter().any(|scheme| scheme.name == *name && self.has_key_for(scheme));
        let lacks_it = |operation: &&Operation| {
            operation.security.iter().any(|needed| needed.contains(&scheme.name))
                && !operation.security.iter().any(|needed| needed.iter().all(is_given))
        };
        let operations = self.run.allowed.iter().map(|id| self.run.api.operation(id)).filter(lacks_it).count() as u64;
        (operations > 0).then(|| KeyNotGiven { scheme: scheme.name.clone(), place: place_of(scheme), operations })
    }

    fn has_key_for(&self, scheme: &SecurityScheme) -> bool {
        let place = place_of(scheme);
        let is_there =
            |(at, name): &(Location, String)| *at == place.location && name.eq_ignore_ascii_case(&place.name);
        self.options.schemes_given.contains(&scheme.name) || self.options.keys_held.iter().any(is_there)
    }

    fn operation_rows(&self) -> Vec<OperationRow> {
        let catch_alls = results::catch_alls(self.operations.iter().map(|tally| &tally.answers));
        let mut rows: Vec<_> = self.run.api.operations.iter().map(|it| self.operation_row(it, &catch_alls)).collect();
        let unbuildable = self.generation.unbuildable.iter().map(|it| (it, OperationState::CouldNotBeTested));
        for ((id, reason), state) in
            unbuildable.chain(self.generation.held_back.iter().map(|it| (it, OperationState::HeldBack)))
        {
            if let Some(row) = rows.get_mut(id.index()).filter(|row| row.state == OperationState::NotReached) {
                (row.state, row.reason) = (state, Some(reason.clone()));
            }
        }
        for (id, count) in &self.generation.left_behind {
            rows[id.index()].left_behind = *count;
        }
        blockers::name_them(&self.run, &mut rows);
        rows
    }

    fn operation_row(&self, operation: &Operation, catch_alls: &[u64]) -> OperationRow {
        let tally = &self.operations[operation.id.index()];
        let requests = tally.replies.by_class.total();
        let allowed = self.run.allowed.contains(operation.id);
        let in_another_shard = allowed && !self.run.share.contains(operation.id);
        let (state, reason) = match &operation.untestable {
            _ if requests > 0 => (OperationState::Tested, None),
            Some(reason) => (OperationState::CouldNotBeTested, Some(reason.as_str())),
            None if !allowed => (OperationState::LeftAloneByThePlan, None),
            None => (OperationState::NotReached, in_another_shard.then_some("another shard tests it")),
        };
        OperationRow {
            operation: operation.name.clone(),
            method: operation.method.to_string(),
            path: operation.path.clone(),
            summary: operation.summary.clone(),
            state,
            reason: reason.map(str::to_owned),
            result: (requests > 0).then(|| tally.answers.result(catch_alls)),
            needs_key: operation.needs_a_key(),
            requests,
            replies: tally.replies.clone(),
            response_time: tally.response_time,
            first_2xx_after: tally.first_2xx.map(Span),
            commonest_refusal: tally.commonest_refusal().cloned(),
            waits_for: None,
            in_another_shard,
            left_behind: 0,
            declared_at: tally.declared_at.clone(),
        }
    }

    fn unauthorized(&self) -> Option<Unauthorized> {
        let Some(StopReason::Unauthorized { at, lap_requests }) = self.schedule.stopped else { return None };
        let keys_held = self.options.keys_held.iter().cloned().map(|(location, name)| KeyPlace { location, name });
        Some(Unauthorized { at: self.run.moment(at), lap_requests, keys_held: keys_held.collect() })
    }

    fn told_to_wait(&self) -> ToldToWait {
        let waits = &self.schedule.waits;
        let operations = waits.operations.iter().map(|wait| OperationWaitRow {
            operation: self.run.api.operation(wait.operation).name.clone(),
            times: wait.times,
            stated: wait.stated,
            waited: Span(wait.waited),
            turns_skipped: wait.turns_skipped,
        });
        let whole_api = WholeApiWait { times: waits.whole_api_times, waited: Span(waits.whole_api_waited) };
        ToldToWait { idle: Span(waits.idle), whole_api, operations: operations.collect() }
    }

    fn engine_facts(&self, elapsed: Duration) -> EngineFacts {
        let engine = &self.engine;
        EngineFacts {
            // A checkpoint has the sender's figures of up to a second ago.
            requests_sent: engine.requests_sent.max(self.progress.requests),
            wall_clock: Span(elapsed),
            idle: Span(engine.idle),
            idle_keeping_to_the_rate: Span(engine.idle_keeping_to_the_rate),
            peak_concurrency: engine.peak_concurrency,
            concurrency_limit: engine.concurrency_limit,
            given_up: engine.given_up,
            replies_echoing_a_key: engine.replies_echoing_a_key,
            boundaries_walked: self.generation.walked,
            boundaries: self.generation.walk_length,
            ..EngineFacts::default()
        }
    }

    fn lap_row(&self, lap: &LapFigures) -> PhaseRow {
        let [no_reply, other, success, redirect, refusal, server_error] = lap.replies;
        let by_class = ByClass { success, redirect, refusal, server_error, no_reply, other };
        PhaseRow {
            name: "opening lap".to_owned(),
            started_at: self.run.moment(lap.started),
            finished_at: self.run.moment(lap.finished),
            elapsed: Span(lap.finished.saturating_sub(lap.started)),
            cut_short: lap.cut_short,
            requests: by_class.total(),
            operations: lap.operations,
            operations_answering_2xx: lap.operations_answering_2xx,
            replies: Classes { by_class },
        }
    }

    fn timeline_until(&self, elapsed: Duration) -> Timeline {
        let last_used = self.timeline.iter().rposition(|slice| slice.total() > 0).unwrap_or(0);
        let begun = &self.timeline[..=self.slice_at(elapsed).max(last_used)];
        Timeline {
            started_at: self.run.started_at,
            budget: Span(self.run.budget),
            interval: Span(self.interval()),
            intervals: begun.iter().map(|&by_class| Classes { by_class }).collect(),
        }
    }

    /// The scheduler's, brought up to date with the exchanges that ended after it had stopped.
    fn outage_rows(&self, elapsed: Duration, stopped_by: StoppedBy) -> Vec<OutageRow> {
        let mut outages = self.schedule.outages.clone();
        let ongoing = outages.last_mut().filter(|outage| outage.ended.is_none());
        match (self.availability.certain(&self.run), ongoing) {
            _ if !matches!(stopped_by, StoppedBy::Deadline | StoppedBy::RequestCount) => {}
            (None, Some(outage)) => outage.ended = Some(elapsed),
            (Some(trouble), None) => outages.push(Outage {
                locked_out: trouble == Trouble::LockedOut,
                began: self.availability.began(trouble).unwrap_or(elapsed),
                ended: None,
                suspects: Vec::new(),
            }),
            _ => {}
        }
        outages.iter().map(|outage| self.outage_row(outage)).collect()
    }

    fn outage_row(&self, outage: &Outage) -> OutageRow {
        let suspects = outage.suspects.iter().map(|interaction| Suspect {
            operation: self.run.api.operation(interaction.case.operation).name.clone(),
            curl: self.evidence.curl(interaction),
        });
        OutageRow {
            locked_out: outage.locked_out,
            began_at: self.run.moment(outage.began),
            ended_at: outage.ended.map(|ended| self.run.moment(ended)),
            suspects: suspects.collect(),
        }
    }
}

fn place_of(scheme: &SecurityScheme) -> KeyPlace {
    match &scheme.kind {
        SchemeKind::ApiKey { location, name } => KeyPlace { location: *location, name: name.clone() },
        _ => KeyPlace { location: Location::Header, name: "Authorization".to_owned() },
    }
}
