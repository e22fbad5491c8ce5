use crate::sandbox::{Run, Sandbox, rows};

#[test]
fn every_command_has_an_example_and_completions() {
    let sandbox = Sandbox::new();
    let (help, completions) = (sandbox.run("--help").text(), sandbox.run("completions fish").text());
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name));
    let names: Vec<_> = names.collect();
    assert_eq!(names.len(), 16);
    for name in names {
        let help = sandbox.run(&format!("{name} --help")).text();
        assert!(help.split_once("Example:").unwrap().1.contains(&format!("avroctl {name} ")), "{help}");
        assert!(completions.contains(&format!("-a \"{name}\"")), "{name}");
    }
}

#[test]
fn wrong_usage_has_status_2() {
    let sandbox = Sandbox::new();
    let faults = [
        ("", "Usage"),
        ("dsecribe", "'describe'"),
        ("write row.avsc out.avro --codec zstandrd", "'zstandard'"),
        ("ping absent.sock", "a URL must start with"),
        ("ping unix://absent.sock --timeout 0", "above 0"),
        ("bench unix://absent.sock m --connections 0", "--connections"),
        ("encode -", "standard input is needed for two things"),
        ("compat - -", "standard input is needed for two things"),
    ];
    for (line, words) in faults {
        assert_eq!(sandbox.pipe("\"int\"", line).fails(2, words), "");
    }
}

#[test]
fn a_closed_pipe_ends_a_command_quietly_and_hides_no_failed_check() {
    let sandbox = Sandbox::new();
    let binary = sandbox.pipe(rows(10), "encode row.avsc").bytes();
    sandbox.pipe(rows(10), "write row.avsc rows.avro").text();
    let closed = |line: &str, input: &[u8]| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Run::of(sandbox.command(line).stdout(writer), input)
    };
    for line in ["cat rows.avro", "info rows.avro", "generate shop.avdl", "completions zsh", "--help"] {
        closed(line, b"").bytes();
    }
    closed("encode row.avsc", rows(10).as_bytes()).bytes();
    closed("write row.avsc -", rows(10).as_bytes()).bytes();
    closed("decode row.avsc", &binary).bytes();
    closed("compat row.avsc next.avsc", b"").fails(1, "1 breaking change");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported() {
    let sandbox = Sandbox::new();
    for line in ["idl shop.avdl", "encode row.avsc", "write row.avsc -"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Run::of(sandbox.command(line).stdout(full), rows(1).as_bytes()).fails(1, "cannot write");
    }
}
