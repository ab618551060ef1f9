use std::io::{Write, pipe};

use restest_fixtures::Process;

use crate::{SECRET, assert_holds, scratch, words};

const ARGUMENTS: &str = "# Ours\nrun --print-settings\n\n--set 'engine.userAgent=é #1'  # quoted\n";
const EXPECTED: &str = "userAgent: \"\\u00e9 #1\"";

#[test]
fn a_file_stands_for_its_words_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{ARGUMENTS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", ARGUMENTS.replace('\n', "\r\n"));
    for saved in [ARGUMENTS.as_bytes(), windows.as_bytes(), &utf16] {
        let scratch = scratch();
        scratch.write("inner", saved).write("outer", "@inner");
        assert_holds(&scratch.run(&["@outer"]).exits(0).stdout, EXPECTED);
    }
}

#[test]
fn a_pipe_is_read_once() {
    let (scratch, (reader, mut writer)) = (scratch(), pipe().unwrap());
    writer.write_all(ARGUMENTS.as_bytes()).unwrap();
    drop(writer);
    assert_holds(&Process::spawn(scratch.command(&["@/dev/stdin"]).stdin(reader)).wait().exits(0).stdout, EXPECTED);
}

#[test]
fn a_word_that_names_no_file_stays_as_it_is() {
    assert_holds(&scratch().run(&words("run @api.yaml")).exits(3).stderr, "@api.yaml");
}

#[test]
fn a_doubled_at_sign_is_one_and_names_no_argument_file() {
    let scratch = scratch();
    scratch.write("api.yaml", "--print-settings");
    assert_holds(&scratch.run(&words("run @@api.yaml")).exits(3).stderr, " @api.yaml cannot be read");
}

#[test]
fn a_file_that_cannot_be_used_is_2_with_its_name() {
    let scratch = scratch();
    scratch
        .write("folder/a", "")
        .write("open", format!("--auth '{SECRET}"))
        .write("loop", "@loop")
        .write("latin", b"caf\xe9");
    for name in ["folder", "open", "loop", "latin", "/dev/zero"] {
        let stderr = scratch.run(&["run", &format!("@{name}")]).exits(2).stderr;
        assert_holds(&stderr, &format!("argument file {name} cannot be read"));
        assert!(!stderr.contains(SECRET));
    }
}

#[test]
fn files_that_multiply_each_other_are_refused() {
    let scratch = scratch();
    scratch.write("a", "@b ".repeat(1000)).write("b", "@c ".repeat(1000)).write("c", "x ".repeat(1000));
    assert_holds(&scratch.run(&["@a"]).exits(2).stderr, "longer than");
}

#[test]
fn two_dashes_in_a_file_count_only_to_its_end() {
    let scratch = scratch();
    scratch.write("glued", format!("a --auth{SECRET}")).write("dashes", "--").write("named", "-- --authors.yaml");
    for line in ["run @glued".to_owned(), format!("run @dashes --auth{SECRET}")] {
        assert!(!scratch.run(&words(&line)).exits(2).output().contains(SECRET));
    }
    scratch.run(&words("run @named")).exits(3);
}
