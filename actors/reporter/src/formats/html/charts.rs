//! Replies, and operations reached, over the time of the run.

use std::time::Duration;

use restest_report::Report;

use super::markup::{Html, html};
use crate::words;

const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 150.0;

pub(super) fn section(report: &Report) -> Html {
    if report.totals.requests == 0 {
        return html!("<p class=empty>No request was sent.</p>");
    }
    html!("<div class=charts>{}{}</div>", replies(report), reach(report))
}

fn length_of(report: &Report) -> Duration {
    report.timeline.interval.0.saturating_mul(report.timeline.intervals.len() as u32)
}

fn replies(report: &Report) -> Html {
    let (slices, interval) = (&report.timeline.intervals, report.timeline.interval.0);
    let top = slices.iter().map(|slice| slice.by_class.total()).max().unwrap_or(0).max(1);
    let width = WIDTH / slices.len() as f64;
    let columns = slices.iter().enumerate().map(|(number, slice)| {
        let mut y = HEIGHT;
        let parts = slice.by_class.named().into_iter().enumerate().filter(|(_, (_, count))| *count > 0);
        let parts = parts.map(|(class, (_, count))| {
            let height = HEIGHT * count as f64 / top as f64;
            y -= height;
            let (x, width) = (width * number as f64, width * 0.86);
            html!(r#"<rect class="c{}" x="{}" y="{}" width="{}" height="{}"/>"#, class, x, y, width, height)
        });
        let start = words::time(interval.saturating_mul(number as u32));
        html!("<g><title>From {}: {}</title>{}</g>", start, words::classes(&slice.by_class), parts.collect::<Html>())
    });
    let classes = report.replies.by_class.named().into_iter().enumerate().filter(|(_, (_, count))| *count > 0);
    let legend = classes.map(|(class, (name, count))| {
        html!("<span><i class=c{}></i>{} <b>{}</b></span>", class, name, words::number(count))
    });
    let title = format!("Replies in each {}", words::time(interval));
    figure(&title, top, length_of(report), &columns.collect(), &legend.collect())
}

fn reach(report: &Report) -> Html {
    let in_scope = report.operations.iter().filter(|row| row.is_in_scope());
    let mut times: Vec<_> = in_scope.filter_map(|row| Some(row.first_2xx_after?.0)).collect();
    times.sort();
    let (top, length) = (report.totals.operations_in_scope.max(1), length_of(report));
    let steps = times.iter().enumerate().map(|(before, time)| {
        let x = WIDTH * time.div_duration_f64(length).min(1.0);
        html!("H{}V{}", x, HEIGHT - HEIGHT * (before + 1) as f64 / top as f64)
    });
    let line = html!("M0 {}{}H{}", HEIGHT, steps.collect::<Html>(), WIDTH);
    let plot = html!(r#"<path class="area" d="{0}V{1}Z"/><path class="line" d="{0}"/>"#, line, HEIGHT);
    let last = times.last().map(|last| format!(", the last after {}", words::time(*last)));
    let legend = html!("<span><b>{}</b> of {}{}</span>", times.len(), report.totals.operations_in_scope, last);
    figure("Operations that had answered 2xx", top, length, &plot, &legend)
}

fn figure(title: &str, top: u64, length: Duration, plot: &Html, legend: &Html) -> Html {
    let level = |value: u64| {
        let y = HEIGHT - HEIGHT * value as f64 / top as f64;
        let label = words::number(value);
        html!(
            r#"<path class="grid" d="M0 {0}H{1}"/><text x="-8" y="{0}" dy="4" text-anchor="end">{2}</text>"#,
            y,
            WIDTH,
            label
        )
    };
    let tick = |(share, anchor, label): (f64, &str, String)| {
        html!(r#"<text x="{}" y="{}" text-anchor="{}">{}</text>"#, WIDTH * share, HEIGHT + 18.0, anchor, label)
    };
    let ticks =
        [(0.0, "start", "0".to_owned()), (0.5, "middle", words::time(length / 2)), (1.0, "end", words::time(length))];
    html!(
        r#"<figure class=panel><figcaption>{0}</figcaption><svg viewBox="-56 -10 524 186" role="img" aria-label="{0}">{1}{2}{3}</svg><p class=legend>{4}</p></figure>"#,
        title,
        [0, top / 2, top].into_iter().map(level).collect::<Html>(),
        ticks.into_iter().map(tick).collect::<Html>(),
        plot,
        legend,
    )
}
