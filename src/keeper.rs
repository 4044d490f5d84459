//! Child processes and a temporary folder that go with pyrite, even if it is killed outright.
//!
//! Each has a keeper: pyrite again, in a process group of its own, reading a pipe on which nothing
//! is ever sent. The kernel closes the pipe when its holders end, and the keeper then cleans up.
//! The keepers of programs hold the folder's pipe too, so the folder goes last.

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io::{self, BufRead, BufReader, PipeWriter};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use anyhow::{Context, anyhow, ensure};
use futures::StreamExt;
use futures::channel::mpsc;
use pyrite_scenario::{Launch, Launcher, Running};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::task::{JoinHandle, spawn_blocking};

use crate::Failure;

const LOG_LINES_SHOWN: usize = 15;

#[derive(clap::Args)]
pub struct Args {
    /// A program and its arguments. Without one, a new folder is kept
    #[arg(last = true)]
    command: Vec<OsString>,
}

/// What is kept for this process.
pub struct Kept {
    folder: PathBuf,
    folder_keeper: (PipeWriter, Child),
    programs: Vec<(PipeWriter, JoinHandle<()>)>,
    endings: mpsc::UnboundedSender<anyhow::Error>,
}

/// Tells of the programs that end by themselves.
pub struct Endings(mpsc::UnboundedReceiver<anyhow::Error>);

pub enum Output {
    /// To a file in the folder, whose end is shown if the program ends.
    Logged,
    Stderr,
}

impl Endings {
    pub async fn first(&mut self) -> anyhow::Error {
        self.0.select_next_some().await
    }
}

fn keeper() -> io::Result<(Command, PipeWriter)> {
    let (mut command, (held, holder)) = (Command::new(std::env::current_exe()?), io::pipe()?);
    command.args(["keep", "--"]).stdin(held).process_group(0);
    Ok((command, holder))
}

fn keeper_of(wanted: &Command, folder: &PipeWriter) -> io::Result<(Command, PipeWriter)> {
    let (mut command, holder) = keeper()?;
    command.arg(wanted.get_program()).args(wanted.get_args()).stdout(folder.try_clone()?);
    command.envs(wanted.get_envs().filter_map(|(name, value)| Some((name, value?))));
    if let Some(folder) = wanted.get_current_dir() {
        command.current_dir(folder);
    }
    Ok((command, holder))
}

/// A program under test, which is killed and started many times.
struct Tested(Option<PipeWriter>, Child);

impl Running for Tested {
    fn id(&self) -> u32 {
        self.1.id()
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.1.try_wait(), Ok(None))
    }
}

impl Drop for Tested {
    fn drop(&mut self) {
        self.0 = None;
        let _ = self.1.wait();
    }
}

impl Kept {
    pub fn new() -> anyhow::Result<(Self, Endings)> {
        let (mut command, holder) = keeper()?;
        let mut child = command.stdout(Stdio::piped()).spawn().context("cannot start itself")?;
        let mut lines = child.stdout.take().into_iter().flat_map(|it| BufReader::new(it).lines());
        let folder = lines.next().context("cannot make a temporary folder")??.into();
        let (endings, ended) = mpsc::unbounded();
        let kept = Self { folder, folder_keeper: (holder, child), programs: Vec::new(), endings };
        Ok((kept, Endings(ended)))
    }

    /// Only its owner may read it.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Takes the program, arguments, variables and working folder of `wanted`.
    pub fn start(&mut self, name: &str, wanted: &Command, output: Output) -> anyhow::Result<()> {
        let (mut command, holder) = keeper_of(wanted, &self.folder_keeper.0)?;
        let log = matches!(output, Output::Logged).then(|| self.folder.join(format!("{name}.log")));
        if let Some(log) = &log {
            command.stderr(File::create(log)?);
        }
        let mut child = command.spawn().with_context(|| format!("cannot start {name}"))?;
        let (name, endings) = (name.to_owned(), self.endings.clone());
        let waiting = spawn_blocking(move || {
            let _ = child.wait();
            let _ = endings.unbounded_send(match log {
                Some(log) => anyhow!("{name} has ended. Its log ends:\n{}", end_of(&log)),
                None => anyhow!("{name} has ended; its log is above"),
            });
        });
        self.programs.push((holder, waiting));
        Ok(())
    }

    /// The folder stays for as long as this does.
    pub fn launcher(&self, wanted: &Command) -> io::Result<Launcher> {
        let (folder, program) =
            (self.folder_keeper.0.try_clone()?, wanted.get_program().to_owned());
        let arguments: Vec<_> = wanted.get_args().map(ToOwned::to_owned).collect();
        let start = move |launch: &Launch| {
            let mut wanted = Command::new(&program);
            wanted.args(&arguments).args(&launch.flags).envs(launch.variables.clone());
            let (mut command, holder) = keeper_of(&wanted, &folder)?;
            let child = command.stderr(File::options().append(true).open(&launch.log)?).spawn()?;
            io::Result::Ok(Box::new(Tested(Some(holder), child)) as Box<dyn Running>)
        };
        Ok(Box::new(move |launch| {
            start(launch).map_err(|why| format!("cannot start the program: {why}"))
        }))
    }

    /// Returns once nothing is left.
    pub async fn end(self) {
        // The last goes first, or it would complain of those that it needs.
        for (holder, waiting) in self.programs.into_iter().rev() {
            drop(holder);
            let _ = waiting.await;
        }
        let (holder, mut child) = self.folder_keeper;
        drop(holder);
        let _ = child.wait();
    }
}

pub fn end_of(log: &Path) -> String {
    let bytes = std::fs::read(log).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n")
}

/// The program of this name in the first of `folders` that has it.
pub fn find(name: &str, folders: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| {
        path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    };
    let found = folders.into_iter().map(|folder| folder.join(name)).find(is_program)?;
    std::path::absolute(found).ok()
}

pub fn search_path() -> Vec<PathBuf> {
    std::env::var_os("PATH").iter().flat_map(std::env::split_paths).collect()
}

/// A command line, split as a shell would split it.
pub fn command(line: &str) -> anyhow::Result<Command> {
    let words = shlex::split(line).context("a quote is not closed")?;
    let (program, arguments) = words.split_first().context("it is empty")?;
    let folders = if program.contains('/') { vec![PathBuf::new()] } else { search_path() };
    ensure!(find(program, folders).is_some(), "there is no program {program}");
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

/// The keeper's own life.
pub async fn run(args: Args) -> Result<(), Failure> {
    // A signal to every pyrite must not end a keeper before its work is done.
    let signalled = crate::stop_signal()?;
    let released = spawn_blocking(|| io::copy(&mut io::stdin(), &mut io::sink()));
    let Some((program, arguments)) = args.command.split_first() else {
        let folder = tempfile::Builder::new()
            .prefix("pyrite-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir();
        let folder = folder.context("cannot make a temporary folder").map_err(Failure::Run)?;
        crate::print(&format!("{}\n", folder.path().display()))?;
        let _ = released.await;
        return folder.close().context("cannot remove its folder").map_err(Failure::Run);
    };
    let end = async {
        tokio::select! {
            _ = released => {}
            () = signalled => {}
        }
    };
    let ended = keep_program(Command::new(program).args(arguments), end).await;
    match ended.with_context(|| format!("cannot run {}", program.display())) {
        Ok(None) => Ok(()),
        Ok(Some(status)) => Err(Failure::Run(anyhow!("{} ended with {status}", program.display()))),
        Err(error) => Err(Failure::Run(error)),
    }
}

/// Gives the program's status if it ends before `end` does. Its own children go with it.
async fn keep_program(
    command: &mut Command,
    end: impl Future<Output = ()>,
) -> io::Result<Option<ExitStatus>> {
    let log = io::stderr().as_fd().try_clone_to_owned()?;
    let mut child = command.stdin(Stdio::null()).stdout(log).process_group(0).spawn()?;
    let group = Pid::from_child(&child);
    let mut waiting = spawn_blocking(move || child.wait());
    let status = tokio::select! {
        status = &mut waiting => Some(status??),
        () = end => None,
    };
    // It fails only if nobody is left.
    let _ = kill_process_group(group, Signal::KILL);
    if status.is_none() {
        waiting.await??;
    }
    Ok(status)
}
