//! Causes found, operations reached and replies over the time of the run.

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
    let (causes, reached) = (times_of_causes(report), times_reached(report));
    let outlook = outlook(report, causes.iter().chain(&reached).max());
    let causes = curve(report, "Causes found", &causes, causes.len() as u64);
    let reach = curve(report, "Operations that had answered 2xx", &reached, report.totals.operations_in_scope);
    html!("<p class=outlook>{}</p><div class=charts>{}{}{}</div>", outlook, causes, reach, replies(report))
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

fn times_of_causes(report: &Report) -> Vec<Duration> {
    let firsts = report.causes.iter().filter_map(|cause| report.problems_of(cause).map(|it| it.first_seen_at).min());
    let mut times: Vec<_> =
        firsts.map(|first| first.duration_since(report.timeline.started_at).unsigned_abs()).collect();
    times.sort();
    times
}

fn times_reached(report: &Report) -> Vec<Duration> {
    let in_scope = report.operations.iter().filter(|row| row.is_in_scope());
    let mut times: Vec<_> = in_scope.filter_map(|row| Some(row.first_2xx_after?.0)).collect();
    times.sort();
    times
}

/// `latest` is when the run last found a cause or reached an operation.
fn outlook(report: &Report, latest: Option<&Duration>) -> Option<String> {
    let (latest, elapsed) = (*latest?, report.totals.elapsed.0);
    let verdict = match latest > elapsed / 2 {
        true => "A longer run is likely to find more.",
        false => "The second half added nothing, so a longer run is unlikely to find much more.",
    };
    let (latest, elapsed) = (words::time(latest), words::time(elapsed));
    Some(format!("The last new cause or operation came after {latest} of {elapsed}. {verdict}"))
}

/// A count that grows by one at each of `times`, up to `most`.
fn curve(report: &Report, title: &str, times: &[Duration], most: u64) -> Html {
    let (top, length) = (most.max(1), length_of(report));
    let steps = times.iter().enumerate().map(|(before, time)| {
        let x = WIDTH * time.div_duration_f64(length).min(1.0);
        html!("H{}V{}", x, HEIGHT - HEIGHT * (before + 1) as f64 / top as f64)
    });
    let line = html!("M0 {}{}H{}", HEIGHT, steps.collect::<Html>(), WIDTH);
    let plot = html!(r#"<path class="area" d="{0}V{1}Z"/><path class="line" d="{0}"/>"#, line, HEIGHT);
    let whole = (most > times.len() as u64).then(|| format!(" of {most}"));
    let last = times.last().map(|last| format!(", the last after {}", words::time(*last)));
    figure(title, top, length, &plot, &html!("<span><b>{}</b>{}{}</span>", times.len(), whole, last))
}

/// The labels are text beside the picture, so that they keep their size when it shrinks.
fn figure(title: &str, top: u64, length: Duration, plot: &Html, legend: &Html) -> Html {
    html!(
        "<figure class=panel><figcaption>{0}</figcaption><div class=plot><p class=levels><span>{1}</span><span>0</span></p>\
         <svg viewBox=\"0 0 {2} {3}\" preserveAspectRatio=none role=img aria-label=\"{0}\">{4}</svg>\
         <p class=ticks><span>0</span><span>{5}</span><span>{6}</span></p></div><p class=legend>{7}</p></figure>",
        title,
        words::number(top),
        WIDTH,
        HEIGHT,
        plot,
        words::time(length / 2),
        words::time(length),
        legend,
    )
}
