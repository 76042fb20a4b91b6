//! Where in a text a key, a token or a password is: by its shape, or by the name that it is given.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A line of a private key has 64 characters or more, but for the last.
const KEY_LINE: usize = 40;
const LEAST_LAST_KEY_LINE: usize = 16;
/// Between a key's frame and its first line there are at most two short headers.
const MOST_KEY_HEADER_BYTES: usize = 200;

fn regex(alternatives: &[&str]) -> Regex {
    Regex::new(&alternatives.join("|")).expect("the patterns are valid")
}

/// In these two, the first group that takes part is the secret.
static CERTAIN: LazyLock<Regex> = LazyLock::new(|| {
    regex(&[
        r"(?:(?-u:\b)|_|\\[nrt])((?:[sr]k_(?:live|test)_|gh[pousr]_|hf_|npm_|LTAI|AKID)[A-Za-z0-9]{16,})",
        r"(?:(?-u:\b)|_|\\[nrt])((?:github_pat_|glpat-|xox[abeprs]-|pypi-AgE|AIza)[A-Za-z0-9_-]{16,})",
        r"(?:(?-u:\b)|_|\\[nrt])((?:AKIA|ASIA)[A-Z0-9]{16})(?-u:\b)",
        r"(?:(?-u:\b)|_|\\[nrt])(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})",
        r#"://[A-Za-z0-9._~%+-]*:([^\s/?"'$<{][^\s/?"']*)@"#,
        r#"(?-u:\b)curl [^\n]*?(?:-u|--user) ["']?[A-Za-z0-9._@-]+:([^\s"'$<{][^\s"']*)"#,
        r#"(?-u:\b)mysql(?:dump)? (?:[^\n]*? )?-p["']?([^\s"'$<{][^\s"']*)"#,
        r#"(?-u:\b)(?:sshpass -p ?|redis-cli (?:[^\n]*? )?-a )["']?([^\s"'$<{][^\s"']*)"#,
        r"(?-u:\b)(?:PASSWORD|IDENTIFIED BY) '([^'$<{\n][^'\n]*)'",
        r#"(?:(?-u:\b)ENV |name: )[A-Z_]*(?:PASSWORD|SECRET|TOKEN|API_KEY)(?: +|\s+value: )["']?([^\s"'$<{=][^\s"']{3,})"#,
        r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})",
        r#"(?i-u:authorization)\\?["']?: *\\?["']?(?i-u:basic|bearer|token) +([A-Za-z0-9._~+/-]*[a-z0-9][A-Za-z0-9._~+/-]{11,}=*)"#,
    ])
});
static IF_RANDOM: LazyLock<Regex> = LazyLock::new(|| {
    regex(&[
        r"(?:(?-u:\b)|_|\\[nrt])(sk-[A-Za-z0-9_-]{7,}[A-Za-z0-9])",
        r"(?i-u:\bbearer) +([A-Za-z0-9._~+/-]{12,}=*)",
        r"://([A-Za-z0-9_-]{16,})@",
        r"(?:[?&]key=|(?i-u:key) ?[是为：]+ ?)([A-Za-z0-9_-]{16,})",
        r#"(?i-u:\bcookie): *([^\n"']+)"#,
    ])
});
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    regex(&[concat!(
        r"(?<name>(?i-u:(?:api|access|private|account|secret)[ _-]?key|secret|token|passw(?:or)?d|passphrase|\bpwd|_pwd|_pass)|_KEY|密码|密钥|令牌)",
        r#"(?<sign>(?:\\?["'`]|\]|\*\*)*(?:: *(?:&?str|[Ss]tring))?[ \t]*(?::=|=>|[是为][:：]?|[:=：>|]|is[: ])| )"#,
        r"(?:\s*```[a-z]*\n)?(?:[ \t]|\*\*)*",
        r#"(?:\\?"(?<double>[^"\\\n]{4,})|'(?<single>[^'\n]{4,})|`?(?<bare>[!#-&(-;=?-\[\]-_a-~]{4,}))"#,
    )])
});
/// Where a value ends in an address or a connection string.
static NEXT_SETTING: LazyLock<Regex> = LazyLock::new(|| regex(&[r"[&;][A-Za-z_]+(?:=|\z)"]));
static KEY_FRAME: LazyLock<Regex> =
    LazyLock::new(|| regex(&[r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|\z)"]));

pub fn places(text: &str) -> Vec<Range<usize>> {
    let secret = |all: Captures<'_>| all.iter().skip(1).flatten().next().map(|it| it.range());
    let is_key = |word: &str| {
        looks_random(word) || word.strip_prefix("sk-").is_some_and(|it| it.len() >= 16 && !it.contains('-'))
    };
    let mut places: Vec<_> = CERTAIN.captures_iter(text).filter_map(secret).collect();
    places.extend(IF_RANDOM.captures_iter(text).filter_map(secret).filter(|place| is_key(&text[place.clone()])));
    let mut from = 0;
    // What follows one name may hold the next, as in `the secret token=…`.
    while let Some(all) = NAMED.captures_at(text, from) {
        places.extend(named(text, &all));
        from = all.name("name").map_or(text.len(), |name| name.end());
    }
    places
}

/// The lines of each private key.
pub fn private_keys(text: &str) -> Vec<Vec<String>> {
    let lines = |frame: Captures<'_>| {
        let body = frame[1].replace("\\n", "\n");
        let runs = body.split(|c: char| !c.is_ascii_alphanumeric() && !"+/=".contains(c));
        let runs: Vec<_> = runs.filter(|run| run.len() >= LEAST_LAST_KEY_LINE).collect();
        let first = runs.iter().position(|run| run.len() >= KEY_LINE)?;
        body.find(runs[first]).filter(|&at| at <= MOST_KEY_HEADER_BYTES)?;
        let count = runs[first..].iter().take_while(|run| run.len() >= KEY_LINE).count();
        Some(runs[first..].iter().take(count + 1).map(|&run| run.to_owned()).collect())
    };
    KEY_FRAME.captures_iter(text).filter_map(lines).collect()
}

/// A name in code has one number at most, as `Uint8Array` does.
pub fn looks_random(word: &str) -> bool {
    let numbers = word.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).count();
    let has_letters = word.contains(|c: char| c.is_ascii_alphabetic());
    has_letters
        && word.len() >= 8
        && (numbers >= 2 || numbers == 1 && word.len() >= 20 && !word.contains(['_', '.', ' ']))
}

fn named(text: &str, all: &Captures<'_>) -> Option<Range<usize>> {
    let (name, sign) = (all.name("name")?, &all["sign"]);
    let quoted = all.name("double").or(all.name("single"));
    let value = quoted.or(all.name("bare"))?;
    let is_listed = |next: &regex::Match<'_>| next.as_str().ends_with('=') || text[value.end()..].starts_with(" Id=");
    let word = match NEXT_SETTING.find(value.as_str()).filter(is_listed) {
        _ if quoted.is_some() => value.as_str(),
        Some(next) => &value.as_str()[..next.start()],
        None => value.as_str().trim_end_matches([',', '.', ';', '&', ')', '*', '}']),
    };
    let lower = name.as_str().to_lowercase();
    let is_password = lower.contains("pass") || lower.contains("pwd") || lower == "密码";
    let before = text[..name.start()].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
    let (is_option, is_end_tag) = (text[before.len()..].starts_with("--"), sign == ">" && before.ends_with("</"));
    // Outside a table's row it is a pipe.
    let is_piped = sign.ends_with('|') && !before.rsplit('\n').next().is_some_and(|line| line.contains('|'));
    if is_end_tag
        || is_piped
        || is_a_stand_in(word, &lower)
        || quoted.is_none() && is_code(word)
        || sign == " " && !is_option
    {
        return None;
    }
    // As in a file of variables. A plain `_KEY` is as often a column's or a cache's.
    let is_capital =
        lower != name.as_str() && name.as_str() == name.as_str().to_uppercase() && lower != "_key" && lower != "pwd";
    let is_a_count = lower == "token" && word.bytes().all(|it| it.is_ascii_digit());
    let is_setting = is_capital && !is_a_count && (quoted.is_some() || matches!(sign, "=" | ":"));
    // A label such as `"password": "Enter your password"` is none.
    let is_literal =
        quoted.is_some() && (sign.contains('=') || !word.contains(' ')) && (is_password || lower.contains("secret"));
    // Code has spaces around its `=`, or goes on after the value.
    let ends_its_line =
        text[value.start() + word.len()..].trim_start_matches([' ', '\r']).chars().next().is_none_or(|c| c == '\n');
    let is_configured = matches!(sign, "=" | ":") && ends_its_line && lower != "pwd";
    let is_confided = sign.contains("is") && (before.ends_with("my ") || before.ends_with("My "));
    let is_given = is_password
        && (is_option
            || is_configured
            || is_confided
            || sign == ">"
            || !lower.is_ascii()
            || word.contains(|c: char| c.is_ascii_digit()));
    (is_setting || is_literal || is_given || looks_random(word) && !word.contains(' '))
        .then(|| value.start()..value.start() + word.len())
}

/// A variable, a blank to fill in, or a setting that is no text.
fn is_a_stand_in(word: &str, name: &str) -> bool {
    let lower = word.to_lowercase();
    let is_variable =
        |name: &str| name.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || b"_%".contains(&it));
    word.len() < 4
        || word.strip_prefix(['$', '%']).is_some_and(is_variable)
        || word.strip_prefix('[').and_then(|it| it.strip_suffix(']')).is_some_and(is_variable)
        || ["${", "$(", "$env:", "{{", "<", "your", "xxx", "***", "...", "•", "-"]
            .iter()
            .any(|start| lower.starts_with(start))
        || [name, "true", "false", "null", "none", "undefined", "string", "bytes", "required", "optional"]
            .contains(&lower.as_str())
}

/// A call, or a member such as `process.env.S3_KEY`.
fn is_code(word: &str) -> bool {
    let name = word.split(['(', '[']).next().unwrap_or_default();
    let is_name =
        |part: &str| !part.is_empty() && part.bytes().all(|it| it.is_ascii_alphanumeric() || b"_:!?".contains(&it));
    let is_path = name.split('.').all(|part| is_name(part) && (part.contains('_') || !looks_random(part)));
    is_path && (name.len() < word.len() || name.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_stands_between_the_marks_is_a_secret() {
        for marked in [
            "用«sk-0a1b0a1b0a1b»试试 «ghp_abcdefghijklmnopqrst», «AKIAA1A1A1A1A1A1A1A1»",
            "-H 'Authorization: token «abcdefghijklmnop»' bearer «0a1b2c3d4e5f6» https://«0a1b2c3d4e5f6a7b»@host/",
            r#"{\"apiKey\": \"«0a1b2c3d»\"} os.environ["API_KEY"] = "«abcdefgh»"; api_key: str = "«0a1b2c3d»""#,
            "DB_PASSWORD=«postgres» for postgres\nPOSTGRES_PASSWORD: «mysecretpassword»\nJWT_SECRET: \"«my phrase»\"",
            "DB_PASSWORD=«SUPERSECRET» PIN_PASSWORD=«84629173» PASSWORD=«abc123,def456» Pwd=«S3cret»;",
            "SECRET_KEY = '«django-(x7k@w)»' password: \"«$uper5ecret»\" password := \"«correct horse»\"",
            "AWS_SECRET_ACCESS_KEY=«/JalrXUtnFEMI/K7MDENG» VAULT_TOKEN=«hvs.CAESIJ1a2b3c» TELEGRAM_TOKEN=«1234:AAH1a2b»",
            "'password' => '«hunterx»' <password>«hunterx»</password> **Password:** «S3cret» API key: **«8a1b2c3d4e»**",
            "密码为 «123456»，run --password «hunterx» --token «0a1b2c3d» AccountKey=«0a1b2c3d==»;",
            "mysql -u root -p«hunterx»\ncurl -u admin:«hunterx» x\npostgres://me:«p@ss»@db/shop\nCookie: «id=0a1b2c3d»",
            "DB_PASSWORD=«Xk9&mQ2pL7»\nREDIS_PASSWORD=«abcd1;Zq81»; Pwd=«S3cret»;Host=db /a?token=«0a1b2c3d»&page=2",
            "password: «supersecretpw»\r\nspring.datasource.password=«anothersecret»\nMy password is «correcthorse».",
            "密码是：«Zh0ngWen99» 我的key是 «8d8d9e2f8d8d9e2f» /maps?key=«4f4d4f4d4f4d4f4d»",
            "- name: DB_PASSWORD\n  value: «hunterx»\nENV API_KEY «abcdefgh»\nWITH PASSWORD '«hunterx»'",
            "sshpass -p «hunterx» ssh a\nredis-cli -h a -a «hunterx» hooks.slack.com/services/«T0000000/B0000000/abcdefgh»",
            r"_«sk-0a1b0a1b0a1b»_ a\n«sk-1c1d1c1d1c1d» | API key | «7c1d9e2f» | | DB_PASSWORD | «Tabl3Pass» |",
            "DB_PASSWORD=«[x9]Kq»",
            "Your API key is:\n\n```text\n«7c1d9e2f»\n```",
        ] {
            let text = marked.replace(['«', '»'], "");
            let mut found = places(&text);
            found.sort_by_key(|place| place.start);
            found.dedup();
            let expected: Vec<_> = marked.split(['«', '»']).skip(1).step_by(2).collect();
            assert_eq!(found.into_iter().map(|place| &text[place]).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn code_that_handles_secrets_holds_none() {
        for text in [
            "const token = nextToken; api_key = process.env.S3_KEY2; PASSWORD=os.getenv(name)",
            "max_tokens: 12345678, token = sha256sum(input), secret: Uint8Array, privateKey: Ed25519PrivateKey",
            "API_KEY=$DEEPSEEK_KEY2 TOKEN=YOUR_TOKEN https://me:${PASS}@host http://localhost:3000?email=a@b.com",
            "pip install sk-learn-extras; hf_hub_download_to_cache_v2; Basic HTML5/CSS3/JS; PRIMARY_KEY=customer_id",
            r#"{"password": "Password", "password": "Enter your password"} The token is base64-encoded. PWD=/home/me"#,
            "Reset the password first. password: string; cache_key = user_profile_v2",
            "MAX_TOKEN=4096 PAD_TOKEN = \"[PAD]\"\npassword: required\nself.password = given\n{ password: hashed,\n",
            "echo $password | sha256sum",
            "The password is incorrect. | Password | Description | task-0a1b0a1b0a1b",
        ] {
            assert_eq!(places(text).into_iter().map(|place| &text[place]).collect::<Vec<_>>(), [""; 0]);
        }
    }

    #[test]
    fn a_private_key_is_its_long_lines_and_the_one_after_them() {
        let [long, last] = [KEY_LINE, LEAST_LAST_KEY_LINE].map(|length| "A".repeat(length));
        let key = |gap: usize, long: &str| {
            format!("-----BEGIN RSA PRIVATE KEY-----{}{long}\\n{last}\n{last}x", " ".repeat(gap))
        };
        assert_eq!(private_keys(&key(MOST_KEY_HEADER_BYTES, &long)), [[long.clone(), last.clone()]]);
        assert!(
            private_keys(&key(MOST_KEY_HEADER_BYTES + 1, &long)).is_empty()
                && private_keys(&key(1, &long[1..])).is_empty()
        );
    }
}
