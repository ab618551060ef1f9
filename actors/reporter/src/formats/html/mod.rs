//! One page that works offline. It is complete without its script, which only sorts, filters and copies.

mod causes;
mod charts;
mod gaps;
mod markup;
mod operations;
mod problems;
mod run;

use std::fmt::Display;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use restest_report::{Report, Verdict};
use sha2::{Digest, Sha256};

use super::Format;
use crate::{diagnosis, words};
use markup::{Html, html};

pub const FORMAT: Format = Format { file: "report.html", switch: Some("report.html"), write };

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let sections: [(_, _, &dyn Display); _] = [
        ("problems", "What to fix", &causes::section(report)),
        ("time", "Over time", &charts::section(report)),
        ("operations", "Operations", &operations::section(report)),
        ("gaps", "Not tested or checked", &gaps::section(report)),
        ("run", "Run and settings", &run::section(report)),
    ];
    let links: Html = sections.iter().map(|(id, title, _)| html!("<a href=\"#{}\">{}</a>", id, title)).collect();
    let (head, header) = (head(report), header(report));
    write!(out, "<!doctype html>\n<html lang=en>{head}<body>{header}<nav aria-label=Sections>{links}</nav><main>")?;
    for (id, title, body) in sections {
        writeln!(out, "<section id={id}><h2>{title}</h2>{body}</section>")?;
    }
    writeln!(out, "</main><script>{SCRIPT}</script></body></html>")
}

/// The policy is a second defence: the browser loads nothing, and runs no script but ours.
fn head(report: &Report) -> Html {
    html!(
        "<head><meta charset=utf-8><meta name=viewport content=\"width=device-width, initial-scale=1\">\
         <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; \
         script-src 'sha256-{}'; base-uri 'none'; form-action 'none'\">\
         <title>restest: {}</title><style>{}</style></head>",
        BASE64_STANDARD.encode(Sha256::digest(SCRIPT)),
        report.api.title,
        Html::trusted(STYLE.to_owned()),
    )
}

fn header(report: &Report) -> Html {
    let mood = match report.verdict {
        Verdict::ErrorsFound | Verdict::FailedOnWarnings => "error",
        _ if diagnosis::failed_as_a_whole(report) || report.replies.by_class.success == 0 => "warning",
        _ => "good",
    };
    let alarms: Html = diagnosis::alarms(report).iter().map(|alarm| html!("<p>{}</p>", alarm)).collect();
    html!(
        "<header><p class=brand><b>restest</b> <span>{}</span></p><h1>{}</h1><p class=address><code>{}</code></p>\
         <div class=\"verdict {}\"><strong>{}</strong>{}{}</div><dl class=tiles>{}</dl></header>",
        report.timeline.started_at.strftime("%F %R UTC").to_string(),
        report.api.title,
        report.api.base_url,
        mood,
        diagnosis::headline(report),
        alarms,
        causes::first_to_fix(report),
        tiles(report),
    )
}

fn tiles(report: &Report) -> Html {
    let totals = &report.totals;
    let tile = |label: &str, mood: &str, figure: String, note: String| {
        html!("<div><dt>{}</dt><dd><b class=\"{}\">{}</b><span>{}</span></dd></div>", label, mood, figure, note)
    };
    let causes = |label, standing| {
        let causes: Vec<_> = report.causes.iter().filter(|cause| words::standing_of(cause) == standing).collect();
        let problems: usize = causes.iter().map(|cause| cause.problems.len()).sum();
        let note = format!("from {}", words::counted(problems, "problem"));
        tile(label, if causes.is_empty() { "" } else { standing }, words::number(causes.len() as u64), note)
    };
    let reached = format!("{} / {}", totals.operations_answering_2xx, totals.operations_in_scope);
    let mut tiles = vec![
        causes("Bugs to fix", "error"),
        causes("Warnings", "warning"),
        tile("Operations", "", reached, "answered 2xx".to_owned()),
        tile("Requests", "", words::number(totals.requests), format!("in {}", words::time(totals.elapsed.0))),
    ];
    if report.baseline.is_some() {
        tiles.insert(2, causes("Known", "known"));
    }
    tiles.into_iter().collect()
}
