//! HTTP Archive 1.2: each problem's smallest exchange, and the exchanges of the write-ups.

use std::collections::BTreeMap;
use std::io::{self, Write};

use percent_encoding::percent_decode_str;
use restest_report::{
    BodyRecord, HeaderRecord, InteractionRecord, OutcomeRecord, PackedInteraction, Report, RequestRecord, Versioned,
};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Format, write_json};
use crate::diagnosis;

pub const FORMAT: Format = Format { file: "report.har", switch: Some("report.har"), write };

/// What the format writes for a size that is not known.
const UNKNOWN: i8 = -1;

#[derive(Serialize)]
struct Log<'a> {
    version: &'static str,
    creator: &'a Versioned,
    comment: String,
    entries: Vec<Entry<'a>>,
}

/// Unpacked only while it is written, since the trees of two thousand take tens of megabytes.
struct Entry<'a> {
    interaction: &'a PackedInteraction,
    comment: String,
}

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        entry(&self.interaction.unpack(), &self.comment).serialize(serializer)
    }
}

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let of_problems = report.problems.iter().map(|it| (&it.interaction, &it.id, &it.summary));
    let of_findings = report.findings.iter().map(|it| (&it.interaction, &it.problem, &it.summary));
    let mut exchanges = BTreeMap::new();
    for (interaction, id, summary) in of_problems.chain(of_findings) {
        let InteractionRecord { sent_at, id: exchange, .. } = interaction.unpack();
        let (_, notes) = exchanges.entry((sent_at, exchange)).or_insert((interaction, BTreeMap::new()));
        notes.insert(id, format!("{id}: {summary}"));
    }
    let comment = |notes: BTreeMap<_, _>| Vec::from_iter(notes.into_values()).join("; ");
    let entries = exchanges.into_values().map(|(interaction, notes)| Entry { interaction, comment: comment(notes) });
    let log =
        Log { version: "1.2", creator: &report.tool, comment: diagnosis::headline(report), entries: entries.collect() };
    write_json(&BTreeMap::from([("log", log)]), out)
}

fn entry(interaction: &InteractionRecord, comment: &str) -> Value {
    let time = interaction.elapsed.0.as_secs_f64() * 1000.0;
    let (_, protocol) = interaction.outcome.version();
    json!({
        "startedDateTime": format!("{:.3}", interaction.sent_at),
        "time": time,
        "request": request(&interaction.request, protocol),
        "response": response(&interaction.outcome, protocol),
        "cache": {},
        "timings": {"send": 0, "wait": time, "receive": 0},
        "comment": comment,
    })
}

fn request(request: &RequestRecord, protocol: &str) -> Value {
    let query = request.url.split_once('?').map_or("", |(_, query)| query);
    let pair = |pair: &str| {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let [name, value] = [name, value].map(|text| percent_decode_str(text).decode_utf8_lossy());
        json!({"name": name, "value": value})
    };
    let mut written = json!({
        "method": request.method,
        "url": request.url,
        "httpVersion": protocol,
        "cookies": [],
        "headers": request.headers,
        "queryString": query.split('&').filter(|pair| !pair.is_empty()).map(pair).collect::<Value>(),
        "headersSize": UNKNOWN,
        "bodySize": request.body.as_ref().map_or(0, length),
    });
    if let Some(body) = &request.body {
        // The format has no field for a request's encoding; its own extensions start with an underscore.
        written["postData"] = content(body, "_encoding");
    }
    written
}

fn response(outcome: &OutcomeRecord, protocol: &str) -> Value {
    let headers: &[HeaderRecord] = outcome.headers.as_deref().unwrap_or_default();
    let mut body = outcome.body.as_ref().map_or_else(|| json!({"mimeType": ""}), |body| content(body, "encoding"));
    body["size"] = json!(outcome.body.as_ref().map_or(0, length));
    json!({
        "status": outcome.status.unwrap_or(0),
        "statusText": outcome.status_text.as_deref().or(outcome.reason.as_deref()).unwrap_or_default(),
        "httpVersion": protocol,
        "cookies": [],
        "headers": headers,
        "content": body,
        "redirectURL": headers.iter().find(|header| header.name == "location").map_or("", |header| &header.value),
        "headersSize": UNKNOWN,
        "bodySize": UNKNOWN,
    })
}

fn content(body: &BodyRecord, encoding_key: &str) -> Value {
    let text = body.text.as_deref().or(body.base64.as_deref()).unwrap_or_default();
    let mut written = json!({"mimeType": body.media_type.as_deref().unwrap_or_default(), "text": text});
    if body.base64.is_some() {
        written[encoding_key] = json!("base64");
    }
    if body.wire_length.is_some() {
        written["comment"] = json!("cut short");
    }
    written
}

fn length(body: &BodyRecord) -> u64 {
    body.wire_length.unwrap_or_else(|| body.bytes().map_or(0, |bytes| bytes.len() as u64))
}
