//! Tells a DSH host from its command line. Its process name is `node` or `MainThread`, which says nothing.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    pub profile: String,
    /// The desktop app passes it; the others take it from their environment.
    pub home: Option<String>,
    pub port: Option<u16>,
}

const SCRIPTS: [&str; 4] =
    ["/dsh", "@deepseek-ai/dsh/lib/bin.js", "apps/cli/src/bin.ts", "/dsh-desktop-host/lib/cli.js"];
const DESKTOP_HOST: &str = "/dsh-desktop-host/lib/index.js";
const WHEEL: &str = "deepseek-harness-sdk-runtime-";
/// What can run a script. Without this an editor with that file open would count as a host.
const RUNTIMES: [&str; 8] = ["node", "bun", "deno", "tsx", "electron", "deepseek", "dsh", "mainthread"];
const OPTIONS_WITH_VALUE: [&str; 3] = ["--patch", "--host", "--trusted-host"];

/// By the program's file name alone.
pub fn may_be_dsh(program: &str) -> bool {
    let program = program.to_lowercase();
    RUNTIMES.iter().any(|runtime| program.starts_with(runtime))
}

impl Launch {
    /// None for any other program, and for a run of DSH that serves nothing, such as `dsh plugin add`.
    pub fn parse(words: &[String]) -> Option<Self> {
        let slashed = |word: &String| word.replace('\\', "/");
        let program = slashed(words.first()?).rsplit('/').next()?.to_lowercase();
        if let Some(platform) = program.strip_prefix(WHEEL) {
            // Its helper programs have the same name with a further part.
            return Self::from_arguments(&words[1..]).filter(|_| platform.split('-').count() == 2);
        }
        if !may_be_dsh(&program) {
            return None;
        }
        if let Some(at) = words.iter().position(|word| slashed(word).ends_with(DESKTOP_HOST)) {
            let profile_dir = words[at..].iter().find(|word| slashed(word).ends_with("/profiles/desktop"));
            let home = profile_dir.map(|dir| dir[..dir.len() - "/profiles/desktop".len()].to_owned());
            return Some(Self { profile: "desktop".to_owned(), home, port: None });
        }
        let is_script = |word: &String| word == "dsh" || SCRIPTS.iter().any(|script| slashed(word).ends_with(script));
        Self::from_arguments(&words[words.iter().position(is_script)? + 1..])
    }

    fn from_arguments(arguments: &[String]) -> Option<Self> {
        let (mut named, mut bare, mut port) = (None, None, None);
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(word) = arguments.next() {
            match word {
                "--" => break,
                "--help" | "-h" | "--version" | "-V" | "--dump-config" => return None,
                "--profile" => named = arguments.next(),
                "--port" => port = arguments.next(),
                _ if word.starts_with("--port=") => port = word.strip_prefix("--port="),
                _ if OPTIONS_WITH_VALUE.contains(&word) => _ = arguments.next(),
                _ if word.starts_with('-') => named = word.strip_prefix("--profile=").or(named),
                "plugin" if named.is_none() && bare.is_none() => return None,
                _ => bare = bare.or(Some(word)),
            }
        }
        Some(Self {
            profile: named.or(bare).unwrap_or_default().to_owned(),
            home: None,
            port: port.and_then(|it| it.parse().ok()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(words: &[&str]) -> Option<Launch> {
        Launch::parse(&words.iter().map(ToString::to_string).collect::<Vec<_>>())
    }

    #[test]
    fn every_kind_of_install_is_a_host() {
        let npm = r"C:\Users\Me\AppData\Roaming\npm\node_modules\@deepseek-ai\dsh\lib\bin.js";
        for (words, profile) in [
            (&["node", "/usr/local/bin/dsh", "web", "--port", "0"][..], "web"),
            (&[r"C:\Program Files\nodejs\node.exe", npm, "--port", "3080", "web"], "web"),
            (&["node", "--import", "tsx", "apps/cli/src/bin.ts", "--profile", "tui"], "tui"),
            (&["/venv/deepseek-harness-sdk-runtime-linux-x64", "--profile=headless", "plugin"], "headless"),
            (&[r"C:\py\deepseek-harness-sdk-runtime-win-x64.exe", "--patch", "a.yml", "web"], "web"),
            (&["/Applications/DeepSeek Harness", "/r/dsh-desktop-host/lib/cli.js", "web"], "web"),
        ] {
            assert_eq!(parse(words).map(|it| (it.profile, it.home)), Some((profile.to_owned(), None)), "{words:?}");
        }
        assert_eq!(parse(&["node", "/bin/dsh", "web", "--port=4000"]).unwrap().port, Some(4000));
    }

    #[test]
    fn the_desktop_host_names_its_home() {
        let (app, script) = (r"C:\Apps\DeepSeek Harness.exe", r"C:\Apps\dsh-desktop-host\lib\index.js");
        let launch = parse(&[app, "--expose-internals", script, r"C:\Apps\runtime", r"D:\数据\.dsh\profiles\desktop"]);
        assert_eq!(
            launch,
            Some(Launch { profile: "desktop".to_owned(), home: Some(r"D:\数据\.dsh".to_owned()), port: None })
        );
    }

    #[test]
    fn other_programs_and_other_runs_are_not() {
        for words in [
            &["vim", "/usr/local/bin/dsh"][..],
            &["ls", "/home/me/src/dsh"],
            &["node", "server.js"],
            &["node", "/usr/bin/dsh", "plugin", "--profile", "web", "add", "x"],
            &["node", "/usr/bin/dsh", "web", "--dump-config"],
            &["node", "/usr/bin/dsh", "--version"],
            &["/venv/deepseek-harness-sdk-runtime-linux-x64-rg", "needle"],
            &[],
        ] {
            assert_eq!(parse(words), None, "{words:?}");
        }
    }
}
