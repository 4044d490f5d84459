//! The `pyrite` command: arguments, wiring, and the processes that it starts.

mod access;
mod clone;
mod cluster;
mod ctl;
mod explore;
mod keeper;
mod log;
mod operator;
mod outside;
mod proxy;
mod run;
mod sim;
mod simulated;
mod sweep;
mod table;
mod up;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};
use pyrite_scenario::printable;
use strum::VariantArray;

use self::log::Log;

/// An Ironic simulator, a Metal3 operator, and scenarios that play them against each other.
#[derive(Parser)]
#[command(name = "pyrite", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play scenarios: the operator against the simulator, on simulated time
    Run(Box<run::Args>),
    /// Search orderings and faults for a run that breaks one of the operator's promises
    Explore(Box<explore::Args>),
    /// Serve a simulated Ironic, with an admin API for delays, pauses and faults
    Sim(sim::Args),
    /// Start a whole Metal3 with no metal: an API server, the simulator, the operator and hosts
    Up(Box<up::Args>),
    /// Stand in front of a real Ironic, with the admin API's rules on requests
    Proxy(proxy::Args),
    /// Print a lab that looks like a running Ironic. It only reads, and copies no secret
    Clone(clone::Args),
    /// Drive a running simulator: pause, delay and fail its nodes, and move its clock
    Ctl(Box<ctl::Args>),
    /// Manage BareMetalHosts on real or simulated Ironic
    Operator(Box<operator::Args>),
    /// Print the CustomResourceDefinitions as YAML
    Crds,
    /// Print a script that completes pyrite's commands in a shell
    #[command(after_help = "Examples:\n  source <(pyrite completions bash)")]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Keep a program or a folder until standard input closes
    #[command(hide = true)]
    Keep(keeper::Args),
}

/// Why a command did not succeed.
enum Failure {
    /// Bad usage or input: exit status 2.
    Usage(anyhow::Error),
    /// A failed check or run: exit status 1.
    Run(anyhow::Error),
}

fn main() -> ExitCode {
    let (status, error) = match run(parse().command) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Run(error)) => (1, error),
        Err(Failure::Usage(error)) => (2, error),
    };
    let lines: Vec<_> = format!("{error:#}").lines().map(printable).collect();
    tell(&format!("error: {}", lines.join("\n")));
    ExitCode::from(status)
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Run(args) => run::run(&args),
        Command::Explore(args) => explore::run(&args),
        Command::Sim(args) => {
            // A world has one lock, and its clients run on the same machine. More workers would
            // only queue for the one and take cores from the others.
            let workers = cores().div_ceil(2);
            serve_with(Log::text("info"), workers, sim::run(args))
        }
        // Until the API server listens, the client would log each try as an error.
        Command::Up(args) => serve_logging(Log::text("info,kube_client=off"), up::run(*args)),
        Command::Proxy(args) => serve(proxy::run(args)),
        Command::Clone(args) => serve_logging(Log::text("pyrite=warn"), clone::run(args)),
        Command::Keep(args) => serve(keeper::run(args)),
        Command::Ctl(args) => serve_logging(Log::text("pyrite=warn"), ctl::run(*args)),
        Command::Operator(args) => serve_logging(args.log(), operator::run(*args)),
        Command::Crds => print(&pyrite_operator::crd::definitions_yaml()),
        Command::Completions { shell } => {
            // The generator panics if it cannot write.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "pyrite", &mut script);
            print(&String::from_utf8_lossy(&script))
        }
    }
}

fn parse() -> Cli {
    let (mut cli, mut arguments) = (Cli::command(), arguments());
    if let [_, command, flags @ ..] = &mut arguments[..]
        && command == "operator"
    {
        cli = cli.mut_subcommand("operator", |it| operator::go_syntax::adapt(it, flags));
    }
    Cli::from_arg_matches(&cli.get_matches_from(arguments)).unwrap_or_else(|error| error.exit())
}

/// Under the Go operator's name the binary is the operator, so that its manifests need no change.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    let name = arguments.first().and_then(|program| Path::new(program).file_name());
    if name.is_some_and(|name| name == "baremetal-operator") {
        arguments.insert(1, "operator".into());
    }
    arguments
}

/// The spellings of an enum, which errors and completions then list.
fn spelled<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + Send + Sync,
    T: std::str::FromStr<Err: std::error::Error + Send + Sync>,
{
    let names = T::VARIANTS.iter().map(|&variant| variant.into());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

/// Runs a command that uses the network and writes a log.
fn serve(command: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
    serve_logging(Log::text("info"), command)
}

fn serve_logging(
    log: Log,
    command: impl Future<Output = Result<(), Failure>>,
) -> Result<(), Failure> {
    serve_with(log, cores(), command)
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn serve_with(
    log: Log,
    workers: usize,
    command: impl Future<Output = Result<(), Failure>>,
) -> Result<(), Failure> {
    let runtime = runtime(log, workers)?;
    let outcome = runtime.block_on(command);
    // A name look-up that hangs must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

fn runtime(log: Log, workers: usize) -> Result<tokio::runtime::Runtime, Failure> {
    log.start();
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.worker_threads(workers).enable_all().build().map_err(|error| Failure::Run(error.into()))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn print(text: &str) -> Result<(), Failure> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::Run(error.into()))
        }
        _ => Ok(()),
    }
}

/// Writes a line to stderr. With that closed there is nobody left to tell, and `eprintln!` panics.
fn tell(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

/// On stderr, and hidden if that is no terminal.
fn progress_bar(total: u64, things: &str) -> ProgressBar {
    let template = format!("{{bar:30}} {{pos}}/{{len}} {things}, {{eta}} left");
    let style = ProgressStyle::with_template(&template);
    ProgressBar::new(total).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn print_json(json: &str) -> Result<(), Failure> {
    print(&(printable_json(json) + "\n"))
}

/// The same JSON, with escapes for the characters that JSON leaves bare and a terminal obeys.
fn printable_json(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        match c > '~' && !printable(c.encode_utf8(&mut [0; 4])).starts_with(c) {
            true => {
                text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}")))
            }
            false => text.push(c),
        }
    }
    text
}

/// Listens for SIGTERM and SIGINT from now on. The future ends at the first of them.
fn stop_signal() -> Result<impl Future<Output = ()>, Failure> {
    use tokio::signal::unix::{SignalKind, signal};
    let listen = |kind| signal(kind).map_err(|error| Failure::Run(error.into()));
    let (mut terminate, mut interrupt) =
        (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
