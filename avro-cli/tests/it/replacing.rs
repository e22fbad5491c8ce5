//! What `write` does to the file that was there before.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;

use crate::sandbox::{Running, Sandbox, rows};

fn drafts(sandbox: &Sandbox) -> usize {
    let names = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.as_encoded_bytes().starts_with(b".")).count()
}

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o7777
}

#[test]
fn a_failure_leaves_the_earlier_file_and_no_draft() {
    let sandbox = Sandbox::new().with("out.avro", "earlier");
    sandbox.pipe(rows(30_000) + "{}", "write row.avsc out.avro").fails(1, "line 30001");
    sandbox.run("write row.avsc out.avro --codec deflate --level 10").fails(2, "levels 0 to 9");
    assert_eq!((sandbox.read("out.avro"), drafts(&sandbox)), (b"earlier".into(), 0));
}

#[test]
fn an_interruption_leaves_the_earlier_file_and_no_draft() {
    for (signal, number) in [("INT", 2), ("TERM", 15)] {
        let sandbox = Sandbox::new().with("out.avro", "earlier");
        let mut write = Running(sandbox.command("write row.avsc out.avro").spawn().unwrap());
        // This is more than a pipe holds, so the command is under way when it returns.
        let mut stdin = write.0.stdin.take().unwrap();
        stdin.write_all(rows(30_000).as_bytes()).unwrap();
        assert_eq!(drafts(&sandbox), 1);

        sandbox.program("sh").args(["-c", &format!("kill -{signal} {}", write.0.id())]).status().unwrap();
        assert_eq!(write.0.wait().unwrap().signal(), Some(number));
        assert_eq!((sandbox.read("out.avro"), drafts(&sandbox)), (b"earlier".into(), 0));
    }
}

#[test]
fn permissions_carry_over_and_a_new_file_gets_the_usual_ones() {
    let sandbox = Sandbox::new().with("out.avro", "earlier");
    fs::set_permissions(sandbox.path("out.avro"), Permissions::from_mode(0o660)).unwrap();
    sandbox.pipe(rows(1), "write row.avsc out.avro").text();
    sandbox.pipe(rows(1), "write row.avsc new.avro").text();
    assert_eq!(sandbox.run("cat out.avro").text(), rows(1));
    assert_eq!((mode(&sandbox, "out.avro"), mode(&sandbox, "new.avro")), (0o660, mode(&sandbox, "row.avsc")));
}

#[test]
fn a_link_is_followed_whether_or_not_its_file_exists() {
    let sandbox = Sandbox::new().with("links/.keep", "");
    symlink("../real.avro", sandbox.path("links/out.avro")).unwrap();
    for count in [1, 2] {
        sandbox.pipe(rows(count), "write row.avsc links/out.avro").text();
        assert_eq!(sandbox.run("cat real.avro").text(), rows(count));
    }
    assert!(sandbox.path("links/out.avro").is_symlink());
}

#[test]
fn a_named_pipe_is_written_and_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.program("mkfifo").arg("pipe").status().unwrap();
    let cat = sandbox.command("cat pipe").spawn().unwrap();
    sandbox.pipe(rows(2), "write row.avsc pipe").text();
    assert_eq!(cat.wait_with_output().unwrap().stdout, rows(2).as_bytes());
    assert!(fs::metadata(sandbox.path("pipe")).unwrap().file_type().is_fifo());
}
