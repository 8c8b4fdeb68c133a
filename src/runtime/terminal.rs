//! Takes the terminal, and gives it back on exit, on a panic and while suspended.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::style::Print;
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode,
    enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

use crate::text::one_line;

/// Enough for a whole frame, so that it reaches the terminal in one write.
const FRAME_BYTES: usize = 1 << 16;

/// The panic hook cannot reach the guard, so this says whether there is anything to give back.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// Never dropped: its `Drop` prints when it cannot show the cursor, and printing panics after a hang-up.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    captures_mouse: bool,
}

impl Terminal {
    pub fn take(captures_mouse: bool) -> io::Result<Self> {
        give_back_on_panic();
        let screen =
            ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, io::stdout())))?;
        let mut terminal = Self { screen: ManuallyDrop::new(screen), captures_mouse };
        terminal.enter()?;
        Ok(terminal)
    }

    pub fn enter(&mut self) -> io::Result<()> {
        enable_raw_mode()?;
        IS_TAKEN.store(true, Ordering::SeqCst);
        queue!(self.screen.backend_mut(), EnterAlternateScreen, EnableBracketedPaste)?;
        self.capture_mouse(self.captures_mouse)?;
        // A resize clears the screen and forgets the last frame, without asking where the cursor is.
        let area = self.screen.size()?.into();
        self.screen.resize(area)
    }

    pub fn draw(&mut self, fill: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        queue!(self.screen.backend_mut(), BeginSynchronizedUpdate)?;
        self.screen.draw(|frame| fill(frame.buffer_mut()))?;
        execute!(self.screen.backend_mut(), EndSynchronizedUpdate)
    }

    pub fn capture_mouse(&mut self, is_wanted: bool) -> io::Result<()> {
        self.captures_mouse = is_wanted;
        match is_wanted {
            true => execute!(self.screen.backend_mut(), EnableMouseCapture),
            false => execute!(self.screen.backend_mut(), DisableMouseCapture),
        }
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(self.screen.backend_mut(), CopyToClipboard::to_clipboard_from(text))
    }

    pub fn ring(&mut self) -> io::Result<()> {
        execute!(self.screen.backend_mut(), Print('\x07'))
    }

    /// OSC 9, which a terminal that does not know it ignores.
    pub fn announce(&mut self, text: &str) -> io::Result<()> {
        execute!(self.screen.backend_mut(), Print(format!("\x1b]9;{}\x07", one_line(text))))
    }

    /// Gives the terminal back until [`Self::enter`].
    pub fn leave(&mut self) -> io::Result<()> {
        self.screen.backend_mut().flush()?;
        give_back();
        Ok(())
    }

    /// Returns when the shell resumes the program.
    pub fn suspend(&mut self) -> io::Result<()> {
        self.leave()?;
        super::signals::stop_until_resumed()?;
        self.enter()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

/// Errors are ignored, because they mean that the terminal is gone.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let mut out = io::stdout();
        execute!(
            out,
            EndSynchronizedUpdate,
            DisableMouseCapture,
            DisableBracketedPaste,
            LeaveAlternateScreen,
            cursor::Show
        )
        .ok();
        disable_raw_mode().ok();
    }
}

/// A panic's message must come after the terminal is given back, or it is lost with the alternate screen.
fn give_back_on_panic() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let (report, drawing_thread) = (std::panic::take_hook(), std::thread::current().id());
        std::panic::set_hook(Box::new(move |panic| {
            if std::thread::current().id() == drawing_thread {
                give_back();
            }
            // The dashboard outlives a panic on any other thread, and must not be written over.
            if IS_TAKEN.load(Ordering::SeqCst) { tracing::error!("{panic}") } else { report(panic) }
        }));
    });
}
