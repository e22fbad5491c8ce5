//! Runs the `console` blocks of the manual in order, in one folder.
//!
//! `$ cat FILE` makes that file. A command that ends in `&` is a mock, whose free port stands for the manual's. In the
//! expected output, `...` is any text on that line.

use std::path::Path;
use std::{env, fs};

use crate::sandbox::{AVROCTL, Mock, Run, Sandbox};

const ADDRESS: &str = "127.0.0.1:9090";

#[test]
fn the_examples_print_what_the_manual_shows() {
    let manual = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/avroctl.md")).unwrap();
    let blocks = manual.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    let steps: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(steps.len() > 20);

    let (mut sandbox, mut mock) = (Sandbox::new(), None::<Mock>);
    for step in steps {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        if let Some(file) = command.strip_prefix("cat ") {
            sandbox = sandbox.with(file, format!("{expected}\n"));
        } else if let Some(arguments) = command.strip_prefix("avroctl ").and_then(|rest| rest.strip_suffix('&')) {
            assert_eq!(expected, format!("listening on {ADDRESS}"));
            let started = Mock::start(&mut sandbox.command(&arguments.replace(ADDRESS, "127.0.0.1:0")));
            mock = Some(started.discarding_its_log());
        } else {
            let command = command.replace(ADDRESS, &mock.as_ref().expect("the manual starts with a mock").address);
            let script = format!("exec 2>&1; avroctl() {{ \"$AVROCTL\" \"$@\"; }}; {command}");
            let output = Run::of(sandbox.program("sh").args(["-c", &script]).env("AVROCTL", AVROCTL), b"").text();
            let is_same = output.lines().count() == expected.lines().count()
                && output.lines().zip(expected.lines()).all(|(line, pattern)| fits(line, pattern));
            assert!(is_same, "$ {command}\n{output}");
        }
    }
}

fn fits(line: &str, pattern: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once("...") else { return line == pattern };
    line.strip_prefix(start).is_some_and(|rest| rest.char_indices().any(|(at, _)| fits(&rest[at..], pattern)))
}
