//! A user's package, built by the real Cargo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A package that depends on this workspace's crates, and shares its target folder to reuse what is compiled.
#[derive(Debug)]
pub struct Package {
    folder: PathBuf,
    target: PathBuf,
}

impl Package {
    /// An empty library below `tmp`, which is the test's `CARGO_TARGET_TMPDIR`. It has `avro-build` for its script.
    pub fn new(tmp: &str, name: &str, dependencies: &[&str]) -> Self {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let package = Self { folder: Path::new(tmp).join(name), target: Path::new(tmp).parent().unwrap().into() };
        if package.folder.exists() {
            fs::remove_dir_all(&package.folder).unwrap();
        }
        let dependency = |name: &str| format!("{name} = {{ path = {:?} }}\n", workspace.join(name));
        let manifest = format!(
            "[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n\
             [build-dependencies]\n{}[dependencies]\n{}",
            dependency("avro-build"),
            dependencies.iter().copied().map(dependency).collect::<String>(),
        );
        package.write("Cargo.toml", &manifest);
        package.write("Cargo.lock", &fs::read_to_string(workspace.join("Cargo.lock")).unwrap());
        package.write("src/lib.rs", "");
        package
    }

    /// Creates or replaces one of its files.
    pub fn write(&self, file: &str, text: &str) {
        let file = self.folder.join(file);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    /// Runs Cargo, and returns its messages: as `Ok` if it succeeded.
    pub fn cargo(&self, arguments: &[&str]) -> Result<String, String> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["--offline", "--color=never"]).args(arguments);
        let output = cargo.current_dir(&self.folder).env("CARGO_TARGET_DIR", &self.target).output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.success() { Ok(messages) } else { Err(messages) }
    }
}
