//! JUnit XML: one test for each operation, and one for the run as a whole.

use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use restest_report::{OperationRow, Problem, Report};

use super::Format;
use crate::{diagnosis, plain, words};

pub const FORMAT: Format = Format { file: "junit.xml", switch: Some("report.junit"), write };

struct Test {
    name: String,
    seconds: f64,
    result: Option<Mark>,
    output: String,
}

/// A `failure`, an `error` or a `skipped`.
struct Mark {
    element: &'static str,
    message: String,
    text: String,
}

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let problems = diagnosis::problems_by_operation(report);
    let rows = report.operations.iter().filter(|row| !row.in_another_shard || row.requests > 0);
    let of_row = |row: &OperationRow| test_of(report, row, problems.get(&*row.operation).map_or(&[], Vec::as_slice));
    let tests: Vec<_> = [test_of_the_run(report)].into_iter().chain(rows.map(of_row)).collect();

    let marked = |element| tests.iter().filter(|it| it.result.as_ref().is_some_and(|it| it.element == element)).count();
    let figures = [
        ("name", plain(&report.api.title).into_owned()),
        ("tests", tests.len().to_string()),
        ("failures", marked("failure").to_string()),
        ("errors", marked("error").to_string()),
        ("time", format!("{:.3}", report.totals.elapsed.0.as_secs_f64())),
    ];
    let figures = || figures.iter().map(|(name, value)| (*name, value.as_str()));
    let (skipped, timestamp) =
        (marked("skipped").to_string(), report.timeline.started_at.strftime("%FT%T").to_string());

    let mut xml = Writer::new_with_indent(&mut *out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").with_attributes(figures()).write_inner_content(|xml| {
        let attributes = figures().chain([("skipped", &*skipped), ("timestamp", &*timestamp)]);
        let suite = xml.create_element("testsuite").with_attributes(attributes);
        suite.write_inner_content(|xml| tests.iter().try_for_each(|test| write_test(xml, test))).map(drop)
    })?;
    writeln!(out)
}

fn test_of_the_run(report: &Report) -> Test {
    let (headline, alarms) = (diagnosis::headline(report), diagnosis::alarms(report).join("\n"));
    let output = format!("{headline}\n{alarms}");
    let result = Mark { element: "error", message: headline, text: alarms };
    let result = diagnosis::failed_as_a_whole(report).then_some(result);
    Test { name: "the run as a whole".to_owned(), seconds: 0.0, result, output }
}

fn test_of(report: &Report, row: &OperationRow, problems: &[&Problem]) -> Test {
    let (failing, others): (Vec<&Problem>, _) = problems.iter().partition(|it| diagnosis::fails_the_run(report, it));
    let accounts =
        |problems: &[&Problem]| problems.iter().map(|it| words::account(it)).collect::<Vec<_>>().join("\n\n");
    let result = if !failing.is_empty() {
        let message = words::some_of(failing.iter().map(|problem| problem.headline()), 3);
        Some(Mark { element: "failure", message, text: accounts(&failing) })
    } else if row.requests == 0 {
        Some(Mark { element: "skipped", message: crate::unreached::why(row), text: String::new() })
    } else {
        None
    };
    let output = format!("{}\n{}\n{}", row.route(), words::classes(&row.replies.by_class), accounts(&others));
    Test { name: row.operation.clone(), seconds: row.response_time.0.as_secs_f64(), result, output }
}

fn write_test<W: Write>(xml: &mut Writer<W>, test: &Test) -> io::Result<()> {
    let attributes =
        [("name", &*plain(&test.name)), ("classname", "restest"), ("time", &format!("{:.3}", test.seconds))];
    let case = xml.create_element("testcase").with_attributes(attributes).write_inner_content(|xml| {
        if let Some(Mark { element, message, text }) = &test.result {
            let mark = xml.create_element(*element).with_attribute(("message", &*plain(message)));
            mark.write_text_content(BytesText::new(&words::plain_lines(text)))?;
        }
        let output = words::plain_lines(test.output.trim_end());
        xml.create_element("system-out").write_text_content(BytesText::new(&output)).map(drop)
    });
    case.map(drop)
}
