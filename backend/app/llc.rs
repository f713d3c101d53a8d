//! Has the user's llc compile LLVM IR, which may be anybody's.
//!
//! llc gets checked options and no shell. It reads standard input, writes only to pipes, and by
//! the time that it looks at the IR it can no longer open a file.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use mirscope_input::Compilation;
use mirscope_passes::Interrupt;

#[derive(Clone, Default, clap::Args)]
pub struct Llc {
    /// An llc with which to compile LLVM IR to its passes and its assembly
    #[arg(long = "llc", env = "MIRSCOPE_LLC", value_name = "PATH")]
    pub path: Option<PathBuf>,
    /// The time that llc gets for one file
    #[arg(long = "llc-seconds", env = "MIRSCOPE_LLC_SECONDS", value_name = "N")]
    #[arg(default_value_t = 180)]
    pub seconds: u32,
    /// The memory that llc gets, in MiB
    #[arg(long = "llc-mib", env = "MIRSCOPE_LLC_MIB", value_name = "MIB", default_value_t = 4096)]
    pub mib: u32,
}

pub struct Compiled {
    /// What `-print-after-all` wrote, as far as llc got.
    pub log: Vec<u8>,
    /// Or a sentence about why there is none.
    pub assembly: Result<Vec<u8>, String>,
}

/// An object file, or an assembler that looks into inline assembly, would expand `.incbin`.
const FIXED_OPTIONS: [&str; 7] =
    ["-x=ir", "-filetype=asm", "-no-integrated-as", "-print-after-all", "-o", "-", "-"];

#[derive(Clone, Copy)]
enum Limit {
    Memory,
    CpuSeconds,
    FileSize,
    CoreSize,
    OpenFiles,
}

impl Compiled {
    pub fn failed(cause: String) -> Self {
        Self { log: Vec::new(), assembly: Err(cause) }
    }
}

impl Llc {
    /// `None` if the user gave no llc. It may write `room` bytes to each of its outputs.
    pub fn compile(
        &self,
        ir: &str,
        compilation: &Compilation,
        room: u64,
        interrupt: &Interrupt,
    ) -> Option<Compiled> {
        let path = self.path.as_ref()?;
        Some(self.run(path, ir, compilation, room, interrupt).unwrap_or_else(|error| {
            Compiled::failed(format!("The program given with --llc cannot be run: {error}."))
        }))
    }

    fn run(
        &self,
        path: &Path,
        ir: &str,
        compilation: &Compilation,
        room: u64,
        interrupt: &Interrupt,
    ) -> io::Result<Compiled> {
        let folder = tempfile::tempdir()?;
        let is_bare_name = path.components().count() == 1;
        let kept = ["PATH", "LD_LIBRARY_PATH"].map(|name| Some((name, std::env::var_os(name)?)));
        let mut command =
            Command::new(if is_bare_name { path.to_owned() } else { path.canonicalize()? });
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command
            .args(compilation.options())
            .args(FIXED_OPTIONS)
            .env_clear()
            .envs(kept.into_iter().flatten())
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let outcome = self.attend(&mut child, ir, room, interrupt);
        if outcome.is_err() {
            stop(&mut child);
        }
        let status = child.wait()?;
        let (assembly, log, is_late) = outcome?;

        let failure = if is_late {
            Some(format!("llc was stopped after {} seconds. See --llc-seconds.", self.seconds))
        } else if assembly.len().max(log.len()) as u64 >= room {
            let mib = room.div_ceil(1 << 20);
            Some(format!(
                "llc was stopped when it had written the {mib} MiB that the limit on size leaves it."
            ))
        } else if status.code().is_none() {
            let advice = format!("If it ran out of its {} MiB, see --llc-mib.", self.mib);
            Some(format!("llc crashed ({status}). {advice} {}", complaint(&log)))
        } else {
            (!status.success()).then(|| format!("llc failed ({status}). {}", complaint(&log)))
        };
        Ok(Compiled { log, assembly: failure.map_or(Ok(assembly), |it| Err(it.trim_end().into())) })
    }

    /// Gives its standard output, its standard error, and whether it had to be stopped.
    fn attend(
        &self,
        child: &mut Child,
        ir: &str,
        room: u64,
        interrupt: &Interrupt,
    ) -> io::Result<(Vec<u8>, Vec<u8>, bool)> {
        let process = child.id();
        limit(process, Limit::Memory, u64::from(self.mib) << 20)?;
        // In case we are killed before we can stop it.
        limit(process, Limit::CpuSeconds, u64::from(self.seconds) + 1)?;
        limit(process, Limit::FileSize, 0)?;
        limit(process, Limit::CoreSize, 0)?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(input), Some(output), Some(log)) = pipes else {
            return Err(io::Error::other("it has no pipes"));
        };

        std::thread::scope(|scope| {
            scope.spawn(move || feed(input, process, ir));
            let output = scope.spawn(move || drain(output, room));
            let log = scope.spawn(move || drain(log, room));
            let deadline = Instant::now() + Duration::from_secs(self.seconds.into());
            // A program can close its pipes and still hang.
            let is_late = loop {
                if output.is_finished()
                    && log.is_finished()
                    && !matches!(child.try_wait(), Ok(None))
                {
                    break false;
                } else if Instant::now() > deadline || interrupt.is_raised() {
                    break true;
                }
                std::thread::sleep(Duration::from_millis(5));
            };
            if is_late {
                stop(child);
            }
            let join = |reader: std::thread::ScopedJoinHandle<io::Result<Vec<u8>>>| {
                reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            Ok((join(output)?, join(log)?, is_late))
        })
    }
}

/// With whatever it has started, which would hold the pipes open.
fn stop(child: &mut Child) {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    _ = child.kill();
}

/// llc has to open its libraries, so it can lose the right to open files only once it is reading.
/// It is reading when it has taken more than a pipe holds, and that is a comment on the IR's first
/// line, so that no line moves. Without the limit it gets no IR.
fn feed(mut input: impl Write, process: u32, ir: &str) -> io::Result<()> {
    const MORE_THAN_A_PIPE: usize = 2 << 20;
    input.write_all(b";")?;
    input.write_all(&vec![b' '; MORE_THAN_A_PIPE])?;
    limit(process, Limit::OpenFiles, 0)?;
    input.write_all(b"\r")?;
    input.write_all(ir.as_bytes())
}

/// Closing the pipe ends a writer that has more.
fn drain(pipe: impl Read, room: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(room).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// llc's first error, without the program's path.
fn complaint(log: &[u8]) -> String {
    const LONGEST: usize = 300;
    let log = String::from_utf8_lossy(log);
    let marks = ["<stdin>:", "LLVM ERROR: ", "error: ", "Unknown command line"];
    let lines = log.lines().filter(|line| !line.starts_with([' ', '\t', ';', '!', '@']));
    let mut found = lines.filter_map(|line| {
        let start = marks.iter().find_map(|mark| line.find(mark))?;
        Some(line[start..].replace("<stdin>:", "Line "))
    });
    found.next().unwrap_or_default().chars().take(LONGEST).collect()
}

#[cfg(target_os = "linux")]
fn limit(process: u32, limit: Limit, value: u64) -> io::Result<()> {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let resource = match limit {
        Limit::Memory => Resource::As,
        Limit::CpuSeconds => Resource::Cpu,
        Limit::FileSize => Resource::Fsize,
        Limit::CoreSize => Resource::Core,
        Limit::OpenFiles => Resource::Nofile,
    };
    // Without a process, the limit would be our own.
    let process = Pid::from_raw(process as i32).ok_or(io::ErrorKind::NotFound)?;
    // A limit that we are under ourselves cannot be raised.
    let value =
        Some(rustix::process::getrlimit(resource).maximum.map_or(value, |most| most.min(value)));
    prlimit(Some(process), resource, Rlimit { current: value, maximum: value })?;
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn limit(_: u32, _: Limit, _: u64) -> io::Result<()> {
    Err(io::Error::other("its limits can be set on Linux only"))
}
