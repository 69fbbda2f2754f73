//! Runs a child to a deadline, with bounded memory, and leaves none of its process group behind.
//!
//! The child never gets this process's own stdin, stdout or stderr: the client discards a hook's answer
//! while any descendant still holds one of them.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::platform;
use super::tail::Tail;

const POLL: Duration = Duration::from_millis(10);
/// How long output may stay open after the child's exit before a descendant is taken to hold it.
const LINGER: Duration = Duration::from_millis(50);
/// How long Claude Code waits for that.
const HOOK_LINGER: Duration = Duration::from_millis(500);

/// A child that has run for so long gets a watchdog, which kills it if this process is killed.
const WATCHED_AFTER: Duration = Duration::from_millis(200);

/// Says whether work should be given up. It is asked often.
pub type Cancel<'a> = dyn Fn() -> bool + Sync + 'a;

#[derive(Debug)]
pub struct Job {
    command: Command,
    timeout: Duration,
    input: Option<Vec<u8>>,
    merge: bool,
    keep: usize,
    spool: u64,
    is_hook: bool,
}

#[derive(Debug)]
pub struct Output {
    /// `None` when the deadline passed.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// A descendant still held the output after the child had exited.
    pub lingered: bool,
    pub took: Duration,
    /// The start of stdout, where `stdout` no longer holds it and [`Job::spool`] was asked for.
    spooled: Option<File>,
}

impl Output {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// Stdout from its start. Past the spool's limit, the middle is missing.
    pub fn whole_stdout(&mut self) -> io::Result<Box<dyn Read + '_>> {
        let end = self.stdout.as_slice();
        let Some(start) = &mut self.spooled else { return Ok(Box::new(end)) };
        start.rewind()?;
        Ok(Box::new(start.chain(end)))
    }

    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }
}

impl Job {
    pub fn new(command: Command, timeout: Duration) -> Self {
        Self { command, timeout, input: None, merge: false, keep: 1 << 20, spool: 0, is_hook: false }
    }

    #[must_use]
    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(bytes.into()), ..self }
    }

    /// Sends stderr to stdout, in the order written.
    #[must_use]
    pub fn merged(self) -> Self {
        Self { merge: true, ..self }
    }

    /// Keeps at least this many of each stream's last bytes.
    #[must_use]
    pub fn keep(self, keep: usize) -> Self {
        Self { keep, ..self }
    }

    /// Keeps up to this many of stdout's first bytes as well, in a temporary file that has no name.
    #[must_use]
    pub fn spool(self, spool: u64) -> Self {
        Self { spool, ..self }
    }

    /// Starts it as Claude Code starts a hook: on sockets, and without a terminal.
    #[must_use]
    pub fn like_a_hook(self) -> Self {
        Self { is_hook: true, ..self }
    }

    /// Fails with [`ErrorKind::Interrupted`] when this process was told to stop meanwhile.
    pub fn run(self) -> io::Result<Output> {
        self.run_unless(&|| false)
    }

    /// The same, but `is_cancelled` can interrupt it too.
    pub fn run_unless(mut self, is_cancelled: &Cancel) -> io::Result<Output> {
        let (open, closed) = mpsc::channel::<()>();
        let pipe = if self.is_hook { platform::socket_pair } else { io::pipe };
        let (reader, writer) = pipe()?;
        let stdout = Tail::of(reader, self.keep, self.spool, open.clone())?;
        let (stderr, error_writer) = if self.merge {
            drop(open);
            (Tail::default(), writer.try_clone()?)
        } else {
            let (reader, writer) = pipe()?;
            (Tail::of(reader, self.keep, 0, open)?, writer)
        };
        self.command.stdin(Stdio::null()).stdout(writer).stderr(error_writer);
        if let Some(input) = self.input {
            let (reader, mut writer) = pipe()?;
            self.command.stdin(reader);
            // A child that doesn't read its input is no error.
            std::thread::spawn(move || drop(writer.write_all(&input)));
        }

        let signals = Signals::hold();
        let start = Instant::now();
        let spawn = if self.is_hook { platform::spawn_session } else { platform::spawn_group };
        let mut child = spawn(self.command)?;
        let (mut watchdog, mut was_cancelled) = (None, false);
        let mut nap = Duration::from_micros(20);
        let status = loop {
            // Output closes just before the exit, so this wakes at once for a quick child.
            if closed.recv_timeout(POLL) == Err(RecvTimeoutError::Disconnected) {
                std::thread::sleep(nap);
                nap = POLL.min(nap * 2);
            }
            let status = child.inner_mut().try_wait()?;
            was_cancelled |= status.is_none() && is_cancelled();
            if status.is_some() || was_cancelled || signals.received() || start.elapsed() >= self.timeout {
                break status;
            }
            if start.elapsed() > WATCHED_AFTER {
                watchdog.get_or_insert_with(|| platform::Watchdog::over(child.id()));
            }
        };
        let took = start.elapsed();
        let linger = if self.is_hook { HOOK_LINGER } else { LINGER };
        let lingered = status.is_some() && closed.recv_timeout(linger) == Err(RecvTimeoutError::Timeout);
        // Both fail when the group is already gone, which is the aim.
        let _ = child.start_kill();
        let _ = child.inner_mut().wait();
        drop(watchdog);
        if was_cancelled || signals.received() {
            return Err(io::Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        // A descendant in a session of its own may hold the pipe for ever.
        let _ = closed.recv_timeout(LINGER);
        let (stdout, stderr) = (stdout.take(), stderr.take());
        Ok(Output { status, stdout: stdout.last, stderr: stderr.last, lingered, took, spooled: stdout.first })
    }
}

/// Whether an error is, or was caused by, a signal or Ctrl-C.
pub fn is_interruption(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == ErrorKind::Interrupted)
}

/// While this is held, SIGINT and SIGTERM set a flag, so that the holder can clean up first.
pub struct Signals(&'static Flags);

struct Flags {
    idle: Arc<AtomicBool>,
    received: Arc<AtomicBool>,
    holders: AtomicUsize,
}

impl Signals {
    pub fn hold() -> Self {
        static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
            let flags =
                Flags { idle: Arc::default(), received: Arc::default(), holders: AtomicUsize::new(0) };
            for signal in [SIGINT, SIGTERM] {
                // Without the handlers a signal has its usual effect.
                let _ = signal_hook::flag::register_conditional_default(signal, flags.idle.clone());
                let _ = signal_hook::flag::register(signal, flags.received.clone());
            }
            flags
        });
        FLAGS.holders.fetch_add(1, Ordering::SeqCst);
        FLAGS.idle.store(false, Ordering::SeqCst);
        Self(&FLAGS)
    }

    pub fn received(&self) -> bool {
        self.0.received.load(Ordering::SeqCst)
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        if self.0.holders.fetch_sub(1, Ordering::SeqCst) == 1 {
            self.0.idle.store(true, Ordering::SeqCst);
        }
    }
}
