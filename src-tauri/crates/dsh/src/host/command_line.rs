//! Tells a DSH host from its command line. Its process name is `node` or `MainThread`, which says nothing.

use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    pub profile: String,
    /// The desktop app passes it; the others take it from their environment.
    pub home: Option<String>,
    pub page: Page,
}

/// What the command line says of where the page is served.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Page {
    host: Option<String>,
    port: Option<u16>,
    has_tls: bool,
    public_url: Option<String>,
}

impl Page {
    /// None if the system picks the port.
    pub fn address(&self) -> Option<String> {
        if self.public_url.is_some() {
            return self.public_url.clone();
        }
        let port = Some(self.port.unwrap_or(3080)).filter(|&port| port > 0)?;
        let host = self.host.as_deref().and_then(|host| host.parse().ok()).filter(|it: &IpAddr| !it.is_unspecified());
        let place = SocketAddr::new(host.unwrap_or(Ipv4Addr::LOCALHOST.into()), port);
        Some(format!("{}://{place}/", if self.has_tls { "https" } else { "http" }))
    }
}

/// The profile given to DSH Desktop, a community app whose command line names none.
pub const DESKTOP_APP: &str = "dsh-desktop";

const SCRIPTS: [&str; 4] =
    ["@deepseek-ai/dsh/lib/bin.js", "apps/cli/src/bin.ts", "apps/cli/lib/bin.js", "/dsh-desktop-host/lib/cli.js"];
/// The host of DSH's own desktop app.
const DESKTOP_HOST: &str = "/dsh-desktop-host/lib/index.js";
const DESKTOP_APP_NAMES: [&str; 4] = ["dsh desktop", "dsh-desktop", "dsh desktop beta", "dsh-desktop-beta"];
/// DSH Desktop as npm installs it, and its `dsh` command.
const DESKTOP_APP_MAIN: &str = "/dsh-plugin-desktop/lib/main.js";
const DESKTOP_APP_COMMAND: &str = "/lib/desktop-cli.js";
const WHEEL: &str = "deepseek-harness-sdk-runtime-";
/// What can run a script. Without this an editor with that file open would count as a host.
const RUNTIMES: [&str; 8] = ["node", "bun", "deno", "tsx", "electron", "deepseek", "dsh", "mainthread"];
const OPTIONS_WITH_VALUE: [&str; 9] = [
    "--profile",
    "--port",
    "--host",
    "--tls-cert",
    "--tls-key",
    "--public-url",
    "--patch",
    "--trusted-host",
    "--from-default-profile",
];

/// By the program's file name alone.
pub fn may_be_dsh(program: &str) -> bool {
    let program = program.to_lowercase();
    RUNTIMES.iter().any(|runtime| program.starts_with(runtime))
}

/// Whether a process of this name is DSH's, for one whose command line cannot be read.
pub fn is_named_like_dsh(name: &str) -> bool {
    let name = program_name(name);
    // Linux keeps 15 bytes of a name.
    name == "dsh"
        || ["dsh-desktop", "dsh desktop", "deepseek-harnes", "deepseek harnes"].iter().any(|it| name.starts_with(it))
}

/// Whether Electron started it to run a part of its app, as DSH Desktop does with its host.
pub fn is_utility_process(words: &[String]) -> bool {
    unjoined(words).iter().any(|word| word == "--type=utility")
}

/// The word that is DSH's own script or executable, if it is a whole path.
pub fn program(words: &[String]) -> Option<PathBuf> {
    let is_script = |word: &&String| SCRIPTS.iter().any(|script| slashed(word).ends_with(script));
    let wheel = words.first().filter(|word| program_name(word).starts_with(WHEEL));
    let word = wheel.or_else(|| words.iter().find(is_script)).or_else(|| words.get(position_of_dsh(words)?))?;
    Some(PathBuf::from(word)).filter(|path| path.is_absolute())
}

impl Launch {
    /// None for any other program, for DSH's helpers, and for a run that serves nothing, such as `dsh plugin add`.
    pub fn parse(words: &[String]) -> Option<Self> {
        if is_title_from_pm2(words) {
            return Some(Self { profile: String::new(), home: None, page: Page::default() });
        }
        let words = unjoined(words);
        let program = program_name(words.first()?);
        if let Some(platform) = program.strip_prefix(WHEEL) {
            // Its helper programs have the same name with a further part.
            return Self::from_arguments(&words[1..])
                .filter(|it| it.names_a_profile() && platform.split('-').count() == 2);
        }
        if !may_be_dsh(&program) {
            return None;
        }
        let position_of = |script: &str| words.iter().position(|word| slashed(word).ends_with(script));
        if let Some(at) = position_of(DESKTOP_HOST) {
            let profile_dir = words[at..].iter().find(|word| slashed(word).ends_with("/profiles/desktop"));
            let home = profile_dir.map(|dir| dir[..dir.len() - "/profiles/desktop".len()].to_owned());
            return Some(Self { profile: "desktop".to_owned(), home, page: Page::default() });
        }
        if let Some(at) = SCRIPTS.into_iter().find_map(position_of).or_else(|| position_of_dsh(&words)) {
            return Self::from_arguments(&words[at + 1..]).filter(Self::names_a_profile);
        }
        // This command takes the app's profile if it is given none.
        if let Some(at) = position_of(DESKTOP_APP_COMMAND) {
            return Self::from_arguments(&words[at + 1..]);
        }
        // The app's program also serves as Electron's helpers, and as Node for any script.
        let is_helper = |word: &String| word.starts_with("--type=");
        let is_script = |word: &String| word == "-e" || [".js", ".mjs", ".cjs"].iter().any(|it| word.ends_with(it));
        let is_packaged = DESKTOP_APP_NAMES.contains(&program.as_str()) && !words.iter().any(is_script);
        let is_app = (is_packaged || position_of(DESKTOP_APP_MAIN).is_some()) && !words.iter().any(is_helper);
        is_app.then(|| Self { profile: DESKTOP_APP.to_owned(), home: None, page: Page::default() })
    }

    /// DSH does not start without one. Its helpers have none, or a limit in bytes in that place.
    fn names_a_profile(&self) -> bool {
        !self.profile.bytes().all(|byte| byte.is_ascii_digit())
    }

    fn from_arguments(arguments: &[String]) -> Option<Self> {
        let (mut named, mut bare, mut page) = (None, None, Page::default());
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(word) = arguments.next() {
            let (word, value) = match word.split_once('=') {
                Some((option, value)) if option.starts_with('-') => (option, Some(value)),
                _ if OPTIONS_WITH_VALUE.contains(&word) => (word, arguments.next()),
                _ => (word, None),
            };
            match word {
                "--" => break,
                "--help" | "-h" | "--version" | "-V" => return None,
                "--dump-config" | "--dump-config-schema" | "--dump-default-config" => return None,
                "--profile" => named = value,
                "--port" => page.port = value.and_then(|it| it.parse().ok()),
                "--host" => page.host = value.map(str::to_owned),
                "--tls-cert" => page.has_tls = true,
                "--public-url" => page.public_url = value.map(str::to_owned),
                _ if word.starts_with('-') => {}
                "plugin" if named.is_none() && bare.is_none() => return None,
                _ => bare = bare.or(Some(word)),
            }
        }
        Some(Self { profile: named.or(bare).unwrap_or_default().to_owned(), home: None, page })
    }
}

/// pm2 writes `node SCRIPT` over the command line, as one word, so the profile is not to be seen.
fn is_title_from_pm2(words: &[String]) -> bool {
    let Some((title, rest)) = words.split_first() else { return false };
    let Some(script) = title.strip_prefix("node /") else { return false };
    let is_one_path = !script.contains(" /") && !script.contains(" -");
    let is_dsh = script.ends_with("/dsh") || SCRIPTS.iter().any(|it| script.ends_with(it));
    is_one_path && is_dsh && rest.iter().all(String::is_empty)
}

fn slashed(word: &str) -> String {
    word.replace('\\', "/")
}

/// In lower case, without its folder or `.exe`.
fn program_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}

/// On Linux, Electron writes over its command line with one string. Only the program's path is taken to have spaces.
fn unjoined(words: &[String]) -> Cow<'_, [String]> {
    let [line] = words else { return words.into() };
    let end = [" -", " /"].into_iter().filter_map(|start| line.find(start)).min().unwrap_or(line.len());
    let (program, arguments) = line.split_at(end);
    [program].into_iter().chain(arguments.split_whitespace()).map(str::to_owned).collect()
}

/// Where the `dsh` command is, if it is the program or the script. After another script it is only a folder's name.
fn position_of_dsh(words: &[String]) -> Option<usize> {
    let at = words.iter().position(|word| word == "dsh" || slashed(word).ends_with("/dsh"))?;
    // What follows an option may be its value.
    let is_script =
        |pair: &[String]| !pair.iter().any(|word| word.starts_with('-')) && pair[1] != "run" && pair[1] != "x";
    (!words[..at].windows(2).any(is_script)).then_some(at)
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
            (&["node", "--expose-internals", "/src/harness/apps/cli/lib/bin.js", "web"], "web"),
            (&["node", "--max-old-space-size=8192", "-r", "./hook.cjs", "/usr/bin/dsh", "acp"], "acp"),
            (&["node /usr/local/bin/dsh"], ""),
            (&["node /Users/Li Lei/.npm-global/bin/dsh", "", ""], ""),
            (&["node /usr/lib/node_modules/@deepseek-ai/dsh/lib/bin.js"], ""),
            (&["node /usr/local/bin/dsh web"], "web"),
            (&["bun", "run", "dsh", "2024-review"], "2024-review"),
            (&["dsh", "--from-default-profile", "web", "--profile", "mine"], "mine"),
            (&[r"C:\Programs\DSH Desktop\DSH Desktop.exe"], DESKTOP_APP),
            (&["/Applications/DSH Desktop Beta.app/Contents/MacOS/DSH Desktop Beta", "/Users/me/app"], DESKTOP_APP),
            (&["/opt/DSH Desktop/dsh-desktop", "--no-sandbox"], DESKTOP_APP),
            (&["/opt/DSH Desktop/dsh-desktop --no-sandbox"], DESKTOP_APP),
            (&["/npm/electron/dist/electron /npm/dsh-plugin-desktop/lib/main.js"], DESKTOP_APP),
            (&["DSH Desktop.exe", "--expose-internals", r"C:\app\lib\desktop-cli.js", "headless", "Hi"], "headless"),
            (&["DSH Desktop.exe", "--expose-internals", r"C:\app\lib\desktop-cli.js"], ""),
        ] {
            assert_eq!(parse(words).map(|it| (it.profile, it.home)), Some((profile.to_owned(), None)), "{words:?}");
        }
        for (options, address) in [
            ("", Some("http://127.0.0.1:3080/")),
            ("--port=4000", Some("http://127.0.0.1:4000/")),
            ("--port 0", None),
            ("--host 192.168.1.5", Some("http://192.168.1.5:3080/")),
            ("--host 0.0.0.0", Some("http://127.0.0.1:3080/")),
            ("--host=::1 --tls-cert a.pem --tls-key b.pem", Some("https://[::1]:3080/")),
            ("--port 0 --public-url https://dsh.example/ui/?a=b", Some("https://dsh.example/ui/?a=b")),
        ] {
            let words = ["node", "/bin/dsh"].into_iter().chain(options.split_whitespace()).chain(["web"]);
            let launch = parse(&words.collect::<Vec<_>>()).unwrap();
            assert_eq!((launch.profile.as_str(), launch.page.address().as_deref()), ("web", address));
        }
    }

    #[test]
    fn the_desktop_host_names_its_home() {
        let (app, script) = (r"C:\Apps\DeepSeek Harness.exe", r"C:\Apps\dsh-desktop-host\lib\index.js");
        let launch = parse(&[app, "--expose-internals", script, r"C:\Apps\runtime", r"D:\数据\.dsh\profiles\desktop"]);
        assert_eq!(
            launch,
            Some(Launch {
                profile: "desktop".to_owned(),
                home: Some(r"D:\数据\.dsh".to_owned()),
                page: Page::default()
            })
        );
    }

    #[test]
    fn other_programs_and_other_runs_are_not() {
        for words in [
            &["vim", "/usr/local/bin/dsh"][..],
            &["ls", "/home/me/src/dsh"],
            &["node", "server.js"],
            &["node /home/me/src/dsh/server.js"],
            &["node /usr/bin/vite --root /home/me/src/dsh"],
            &["node", "/usr/bin/dsh", "plugin", "--profile", "web", "add", "x"],
            &["node", "/usr/bin/dsh", "web", "--dump-config"],
            &["node", "/usr/bin/dsh", "--version"],
            &["/venv/deepseek-harness-sdk-runtime-linux-x64-rg", "needle"],
            &["/venv/deepseek-harness-sdk-runtime-linux-x64", "134217728"],
            &["/venv/deepseek-harness-sdk-runtime-linux-x64"],
            &[r"C:\py\deepseek-harness-sdk-runtime-win-x64.exe", "--", "pwsh", "--profile", "web"],
            &["node", "/usr/bin/dsh", "web", "--dump-default-config"],
            &["node", "/home/me/src/dsh"],
            &["node", "watch.js", "/home/me/src/dsh", "build"],
            &["node", "/usr/bin/vite", "--root", "/home/me/src/dsh", "dev"],
            &["DSH Desktop.exe", "--type=renderer"],
            &["/opt/DSH Desktop/dsh-desktop --type=utility --utility-sub-type=node.mojom.NodeService"],
            &["DSH Desktop.exe", r"C:\app\pnpm\bin\pnpm.mjs", "install"],
            &["DSH Desktop.exe", r"C:\app\lib\desktop-cli.js", "plugin", "add", "x"],
            &["DSH-Desktop-2.0.18-x64-Setup.exe"],
            &[],
        ] {
            assert_eq!(parse(words), None, "{words:?}");
        }
    }

    #[test]
    fn a_name_alone_counts_only_if_it_is_dshs_own() {
        let names = ["dsh", "DSH Desktop.exe", "dsh-desktop", "DeepSeek Harness", "deepseek-harnes"];
        assert!(names.into_iter().all(is_named_like_dsh));
        assert!(!["node", "MainThread", "DeepSeek", "dshow", "kworker/0:1", ""].into_iter().any(is_named_like_dsh));
    }
}
