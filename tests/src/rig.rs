//! Runs a job's binary in a folder of its own, beside its server.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Job, Server};

pub struct Rig {
    pub server: Server,
    folder: TempDir,
}

impl Default for Rig {
    fn default() -> Self {
        Self { server: Server::start(), folder: tempfile::tempdir().unwrap() }
    }
}

impl Rig {
    /// One whose server has this at `/file`.
    pub fn serving(file: impl Into<Vec<u8>>) -> Self {
        let rig = Self::default();
        rig.server.serve("/file", file);
        rig
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The file `stdin` is the job's standard input.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// Empty for a file that is not there.
    pub fn read(&self, name: &str) -> String {
        match fs::read(self.path(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            bytes => String::from_utf8_lossy(&bytes.unwrap()).into(),
        }
    }

    /// The names in a folder, hidden ones too.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The lines of the default rejects file.
    pub fn rejects(&self) -> Vec<Value> {
        self.read("job.rejects.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The file `state`, or null.
    pub fn state(&self) -> Value {
        serde_json::from_str(&self.read("state")).unwrap_or_default()
    }

    /// How many records the state says are done.
    pub fn saved(&self) -> u64 {
        self.state()["progress"]["point"]["record"].as_u64().unwrap_or_default()
    }

    pub fn run(&self, job: &Job, flags: &str) -> Outcome {
        self.start(&mut self.command(job, flags)).wait()
    }

    /// `flags` are parted by spaces, and `a=b` is short for `-p a=b`.
    ///
    /// `${base}` is the server, the txtfile reader's paths are `in`, and every other parameter is empty.
    pub fn command(&self, job: &Job, flags: &str) -> Command {
        self.prepare(Command::new(&job.binary), job, flags)
    }

    /// As [`Self::command`], for a command that leads to the job's binary.
    pub fn prepare(&self, mut command: Command, job: &Job, flags: &str) -> Command {
        command.current_dir(self.path("")).env_clear().args(["--report", "report"]);
        command.envs(job.program.parameters.iter().map(|name| (name, ""))).envs(job.program.secrets.clone());
        command.env("base", self.server.url()).env("input", "in").env("input2", "in");
        for flag in flags.split_whitespace() {
            command.args(flag.contains('=').then_some("-p")).arg(flag);
        }
        command.stdin(File::open(self.path("stdin")).map_or(Stdio::null(), Stdio::from));
        command.stdout(File::create(self.path("stdout")).unwrap()).stderr(File::create(self.path("stderr")).unwrap());
        command
    }

    pub fn start(&self, command: &mut Command) -> Running<'_> {
        _ = fs::remove_file(self.path("report"));
        Running { rig: self, child: command.spawn().unwrap() }
    }
}

/// A command that runs `program` under a `ulimit`, such as `-d 1024`.
pub fn capped(program: &Path, limit: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    // With the signal ignored, a write past `ulimit -f` fails as one to a full disk does.
    command.args(["-c", &format!(r#"trap '' XFSZ; ulimit {limit} && exec "$0" "$@""#)]).arg(program);
    command
}

#[track_caller]
pub fn wait_until(mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        thread::sleep(Duration::from_millis(4));
    }
}

/// Dropping it is `kill -9`.
pub struct Running<'a> {
    rig: &'a Rig,
    pub child: Child,
}

impl Running<'_> {
    pub fn stdin(&mut self) -> ChildStdin {
        self.child.stdin.take().unwrap()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(Command::new("/bin/sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn wait(mut self) -> Outcome {
        wait_until(|| self.has_ended());
        Outcome {
            code: self.child.wait().unwrap().code(),
            stdout: self.rig.read("stdout"),
            stderr: self.rig.read("stderr"),
            report: serde_json::from_str(&self.rig.read("report")).unwrap_or_default(),
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub report: Value,
}

impl Outcome {
    /// Checks that the job succeeded, and that its counts add up.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!((self.code, self.report["status"].as_str()), (Some(0), Some("ok")), "{}", self.stderr);
        assert_eq!(self.count("read"), self.count("written") + self.count("rejected"), "{}", self.report);
        self
    }

    #[track_caller]
    pub fn fails(self, code: i32, saying: &str) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self.says(saying)
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "no {words:?} in: {}", self.stderr);
        self
    }

    #[track_caller]
    pub fn count(&self, key: &str) -> u64 {
        self.report[key].as_u64().unwrap_or_else(|| panic!("no {key} in {}", self.report))
    }
}
