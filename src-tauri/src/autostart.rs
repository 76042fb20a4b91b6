//! Starting at login. `auto-launch` writes the program's path as it is given, so the quoting is ours.

use api::{Code, Problem};
use auto_launch::{AutoLaunch, AutoLaunchBuilder, WindowsEnableMode};

pub fn is_on() -> Result<bool, Problem> {
    entry()?.is_enabled().map_err(refused)
}

pub fn set(on: bool) -> Result<(), Problem> {
    if on { entry()?.enable() } else { entry()?.disable() }.map_err(refused)
}

fn entry() -> Result<AutoLaunch, Problem> {
    let program = std::env::current_exe().map_err(refused)?;
    let words = command(&program.to_string_lossy(), std::env::consts::OS);
    AutoLaunchBuilder::new()
        .set_app_name("Moorage")
        .set_app_path(&words[0])
        .set_args(&words[1..])
        // By default an administrator's choice would hold for every user.
        .set_windows_enable_mode(WindowsEnableMode::CurrentUser)
        .build()
        .map_err(refused)
}

fn command(program: &str, system: &str) -> Vec<String> {
    let words = [written(program, system), "--hidden".to_owned()];
    // On macOS the first word must name a file as it stands, which an escaped one does not. `nice` runs the rest.
    let launcher: &[&str] = if system == "macos" && words[0] != program { &["/usr/bin/nice", "-n", "0"] } else { &[] };
    launcher.iter().map(ToString::to_string).chain(words).collect()
}

/// For a command line in the registry, an argument of its own in a property list, or the `Exec` of a desktop entry.
fn written(program: &str, system: &str) -> String {
    let escape_for_exec = |c: char| match c {
        '\\' => r"\\\\".to_owned(),
        '"' | '`' | '$' => format!(r"\\{c}"),
        '%' => "%%".to_owned(),
        _ => c.to_string(),
    };
    match system {
        "windows" => format!("\"{program}\""),
        "macos" => program.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        _ => format!("\"{}\"", program.chars().map(escape_for_exec).collect::<String>()),
    }
}

fn refused(error: impl ToString) -> Problem {
    Problem::from(Code::NoAutostart).because(error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_macos_the_first_word_is_never_escaped() {
        assert_eq!(command("/Applications/moorage", "macos"), ["/Applications/moorage", "--hidden"]);
        assert_eq!(command("/R&D/moorage", "macos"), ["/usr/bin/nice", "-n", "0", "/R&amp;D/moorage", "--hidden"]);
    }

    #[test]
    fn a_path_stays_one_word_on_every_system() {
        assert_eq!(written(r"C:\Users\Li Lei\moorage.exe", "windows"), r#""C:\Users\Li Lei\moorage.exe""#);
        assert_eq!(written("/R&D <apps>/moorage", "macos"), "/R&amp;D &lt;apps&gt;/moorage");
        assert_eq!(written(r#"/opt/my "apps"/100%/$a\b"#, "linux"), r#""/opt/my \\"apps\\"/100%%/\\$a\\\\b""#);
    }
}
